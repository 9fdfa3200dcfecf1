import type { Captured } from "../../proxy/capture/capture.js";
import type { Observation } from "../../trajectory/event.js";
import { ISOLATE } from "./stub.js";

const ANNOUNCEMENT = /^\/\.proctor-caller\/(\d+)$/;

/** The stub's process id, if this event is a server's child announcing that it will run the program for that stub. */
export function callerIn(event: Observation): number | undefined {
  const caller = event.kind === "read" ? ANNOUNCEMENT.exec(event.path)?.[1] : undefined;
  return caller === undefined ? undefined : Number(caller);
}

/**
 * Rewrites a capture as if the program had been started directly. The set-up and the server are left out, and
 * what the program does is given to the stub's process, so that it belongs to the command that started the stub.
 */
export function withoutIsolation(address?: string): (item: Captured) => Captured[] {
  let first: number | undefined;
  let isSettingUp = true;
  const ofServer = new Set<number>();
  const served = new Map<number, { caller: number; starts: number }>();
  const shownAs = (pid: number) => served.get(pid)?.caller ?? pid;

  function onProcess(item: Extract<Captured, { type: "process" }>): Captured[] {
    const { pid, parent } = item;
    first ??= pid;
    served.delete(pid);
    ofServer.delete(pid);
    if (parent === null) return [item];
    if (!ofServer.has(parent) && !(isSettingUp && parent === first))
      return [{ ...item, parent: shownAs(parent) }];
    ofServer.add(pid);
    return [];
  }

  function shown(event: Observation, pid: number): Observation | undefined {
    if (isSettingUp && pid === first) {
      isSettingUp = event.kind !== "exec" || event.path === ISOLATE;
      if (isSettingUp) return undefined;
    }
    if (ofServer.has(pid)) {
      const caller = callerIn(event);
      if (caller !== undefined && ofServer.delete(pid)) served.set(pid, { caller, starts: 0 });
      return undefined;
    }
    if (event.kind === "connect" && event.address === `@${address}`) return undefined;
    const program = served.get(pid);
    if (!program)
      return event.kind === "exec" && event.ppid ? { ...event, ppid: shownAs(event.ppid) } : event;

    // Drop the program's first exec and its exit, which duplicate the stub's, and the gap from starting in
    // memory.
    if (event.kind === "exec") program.starts++;
    const isOfStart = event.kind === "exec" || (event.kind === "gap" && event.channels?.join() === "exec");
    if (event.kind === "exit" || (isOfStart && program.starts === 1)) return undefined;
    return { ...event, pid: program.caller, ...(event.kind === "exec" && { ppid: undefined }) };
  }

  /** Rewrites /proc/PID paths to the stub's pid, which is the one that the record uses for the program. */
  function renumbered(event: Observation): Observation {
    if (!("path" in event) || !event.path.startsWith("/proc/")) return event;
    return { ...event, path: event.path.replace(/(?<=^\/proc\/)\d+/, (pid) => String(shownAs(Number(pid)))) };
  }

  return (item) => {
    if (item.type === "process") return onProcess(item);
    if (item.type !== "event" || item.event.pid === null) return [item];
    const event = shown(item.event, item.event.pid);
    return event ? [{ ...item, event: renumbered(event) }] : [];
  };
}
