import type { EventOf, RunEvent } from "../../../trajectory/event.js";

export interface ProcessRow {
  exec: EventOf<"exec">;
  depth: number;
  exit?: EventOf<"exit">;
}

interface Branch extends ProcessRow {
  children: Branch[];
}

/** Programs in tree order. One that replaced another in the same process is shown as its child. */
export function processRows(events: RunEvent[]): ProcessRow[] {
  const roots: Branch[] = [];
  const running = new Map<number | null | undefined, Branch>();
  for (const event of events) {
    const current = running.get(event.pid);
    if (event.kind === "exit" && current) {
      current.exit = event;
      running.delete(event.pid);
    } else if (event.kind === "exec") {
      const parent = current ?? running.get(event.ppid);
      const branch = { exec: event, depth: parent ? parent.depth + 1 : 0, children: [] };
      (parent?.children ?? roots).push(branch);
      if (event.pid !== null && event.outcome !== "failed") running.set(event.pid, branch);
    }
  }
  const flatten = (branch: Branch): ProcessRow[] => [branch, ...branch.children.flatMap(flatten)];
  return roots.flatMap(flatten);
}
