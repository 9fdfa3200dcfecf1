import { basename, dirname, join, resolve } from "node:path";
import type { Observation } from "../../trajectory/event.js";
import { followLinks } from "../../util/follow-links.js";
import { relativeTo } from "../../util/paths.js";
import { type Checkout, linkedWorktrees, type Repository, repositoryOf } from "../../util/repository.js";

/** The repository whose worktrees count as the workspace, and those that it has at the start. */
export interface Worktrees extends Pick<Repository, "root" | "commonDir"> {
  linked: Checkout[];
}

interface Worktree extends Checkout {
  madeInRun: boolean;
  /** Whether git has finished the checkout, which shows by its writing the index. */
  checkedOut: boolean;
}

const MANAGING = ["add", "move", "remove"];

/**
 * The git worktrees that count as part of the workspace. One is left out if a rule names a path in it
 * (`named`), or if it is a sibling of a workspace that is itself a worktree, and so someone else's work.
 */
export function worktreesOf(workspace: string, named: string[] = []): Worktrees {
  const repository = repositoryOf(workspace);
  if (!repository) return { root: workspace, commonDir: join(workspace, ".git"), linked: [] };
  const { root, gitDir, commonDir } = repository;
  const linked = linkedWorktrees(repository).filter(
    (other) =>
      other.root !== root &&
      (gitDir === commonDir || relativeTo(root, other.root)) &&
      !named.some((path) => relativeTo(other.root, path) !== undefined),
  );
  return { root, commonDir, linked };
}

/**
 * Rewrites paths in worktrees to the workspace's paths, so that later code need not know about worktrees. New
 * ones are detected from events alone, since one may be gone before its events arrive. The tracer's
 * worktrees.c does the same for guards.
 */
export function createWorktreeTracker({ root, commonDir, linked }: Worktrees) {
  const known: Worktree[] = linked.map((checkout) => ({ ...checkout, madeInRun: false, checkedOut: true }));
  const gitDirs = join(commonDir, "worktrees");
  /** The `git` and `rm` processes that are running. */
  const tools = new Map<number | null, { argv: string[]; cwd: string }>();
  /**
   * What each process has created so far of a new worktree: its root or its folder in `.git`, in either
   * order.
   */
  const halves = new Map<number | null, Partial<Checkout>>();

  /** The worktree that contains a path. Worktrees can nest, so it is the innermost. */
  const around = (path: string) =>
    known
      .filter((worktree) => relativeTo(worktree.root, path) !== undefined)
      .sort((a, b) => b.root.length - a.root.length)[0];

  function inWorkspace(path: string): string {
    const worktree = around(path);
    const inside = worktree && relativeTo(worktree.root, path);
    return inside === undefined || inside === ".git" ? path : join(root, inside);
  }

  function learn(event: Observation): void {
    if (event.kind === "exit") for (const map of [tools, halves]) map.delete(event.pid);
    if (event.outcome === "failed") return;
    if (event.kind === "exec") {
      if (["git", "rm"].includes(basename(event.path))) tools.set(event.pid, event);
      else tools.delete(event.pid);
    }
    if (event.kind === "write" && !event.directory && /\/(\.git|gitdir)$/.test(event.path)) {
      const [folder, half] = [dirname(event.path), halves.get(event.pid) ?? {}];
      if (event.path.endsWith("/.git")) half.root = folder;
      else if (dirname(folder) === gitDirs) half.gitDir = folder;
      halves.set(event.pid, half);
      if (!half.root || !half.gitDir) return;
      halves.delete(event.pid);
      const isNew = half.root !== root && around(half.root)?.root !== half.root;
      if (isNew) known.push({ root: half.root, gitDir: half.gitDir, madeInRun: true, checkedOut: false });
    }
    if (event.kind !== "rename" && event.kind !== "delete") return;
    for (const worktree of [...known]) {
      const inside = relativeTo(event.path, worktree.root);
      if (event.kind === "rename" && event.to === `${worktree.gitDir}/index`) worktree.checkedOut = true;
      if (inside === undefined) continue;
      if (event.kind === "rename") worktree.root = join(event.to, inside);
      else known.splice(known.indexOf(worktree), 1);
    }
  }

  /** Whether the process is setting up or removing the worktree as a whole, which changes no work. */
  function manages(pid: number | null, worktree: Worktree): boolean {
    const { argv: [program = "", ...args] = [], cwd = "" } = tools.get(pid) ?? {};
    if (basename(program) === "rm")
      return args.some(
        (arg) => arg && relativeTo(followLinks(resolve(cwd, arg)), worktree.root) !== undefined,
      );
    const isCommand = args.some((word, at) => word === "worktree" && MANAGING.includes(args[at + 1] ?? ""));
    return program !== "" && (isCommand || !worktree.checkedOut);
  }

  function folded(event: Observation): { event: Observation; housekeeping?: boolean } {
    if (known.length === 0 || !("path" in event)) return { event };
    const other = "to" in event ? event.to : "cwd" in event ? event.cwd : undefined;
    const worktree = (other && around(other)) || around(event.path);
    if (!worktree) return { event };
    if (event.kind !== "exec" && manages(event.pid, worktree))
      return { event, housekeeping: worktree.madeInRun };
    if (event.path === worktree.root && event.kind !== "list") return { event };
    const moved = { ...event, path: inWorkspace(event.path), worktree: worktree.root };
    if ("to" in moved) moved.to = inWorkspace(moved.to);
    if ("cwd" in moved) moved.cwd = inWorkspace(moved.cwd);
    return { event: moved };
  }

  return {
    inWorkspace,
    isEmpty: () => known.length === 0,
    list: (): Checkout[] => known.map(({ root, gitDir }) => ({ root, gitDir })),
    /** The event as it is to be recorded. Give it every event, in order. */
    fold(event: Observation): ReturnType<typeof folded> {
      if (event.container) return { event };
      const result = folded(event);
      learn(event);
      return result;
    },
  };
}

export type WorktreeTracker = ReturnType<typeof createWorktreeTracker>;

/**
 * For portable capture, which cannot follow worktrees. Returns a function that gives a gap for each new one.
 */
export function watchUntraced(workspace: string): () => Observation[] {
  const roots = () => worktreesOf(workspace).linked.map(({ root }) => root);
  const before = roots();
  return () =>
    roots()
      .filter((root) => !before.includes(root))
      .map((root) => ({
        kind: "gap",
        time: Date.now(),
        pid: null,
        outcome: "unknown",
        reason: `Portable capture does not follow work in the git worktree ${root}`,
      }));
}
