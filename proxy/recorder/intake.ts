import { basename } from "node:path";
import { isPackedKind, pidsIn, type Reads } from "../../store/series.js";
import type { Attribution, Observation } from "../../trajectory/event.js";
import { quoteCommand } from "../../util/text.js";
import { handoffGap, handoffIn, handoffInScript } from "../attribution/handoffs.js";
import type { Cause } from "../attribution/log.js";
import type { Owner } from "../attribution/owner.js";
import type { Session } from "./session.js";

/** Writes observations into their run, together with what follows from them. */
export function createIntake(session: Session) {
  const { attributor, ledger, primary, store, worktrees } = session;
  const sshClients = new Set<number | null>();
  let lastHandoffPid: number | null | undefined;

  const logOf = (owner: Owner) => (typeof owner === "object" ? owner.log : primary);

  function attributionOf(owner: Owner): Attribution {
    if (typeof owner === "object") return { turn: owner.call.turn, toolCall: owner.call.id, actor: "agent" };
    // Before the first model request, housekeeping counts as the agent's, in case the agent bypasses the
    // proxy. `noteFirstRequest` reattributes it.
    const unproven = !session.modelWasAsked && !attributor.adapter.isUnknown;
    const actor = owner === "unplaced" || unproven ? "agent" : owner;
    return { turn: primary.turn, toolCall: null, actor };
  }

  function record(event: Observation, owner: Owner): void {
    const log = logOf(owner);
    const { event: recorded, housekeeping } = worktrees.fold(event);
    const cause: Cause = attributionOf(owner);
    if (housekeeping) cause.actor = "harness";
    if (event.kind === "exec") cause.launch = attributor.isRoot(event.pid);
    if (typeof owner === "object" && event.pid === null && "path" in event && !event.inferred)
      owner.watched = (owner.watched ?? new Set<string>()).add(`${event.kind} ${event.path}`);
    const writer = { log, event: log.record(recorded, cause), actor: cause.actor };
    // Checking out a worktree is not a change for the next snapshot.
    if (housekeeping) return;
    // A path inside a container is not this machine's file of that name.
    if (!event.container && (!event.inferred || primary.run.capture === "portable"))
      ledger.note(event, writer, { mayOutliveTurn: !attributor.isAgent(event.pid) });
  }

  /** An edit made as a temporary file and a rename is recorded as the write that it amounts to. */
  function foldAtomicSave(event: Observation): boolean {
    if (!("path" in event) || event.blocked || !attributor.isAgent(event.pid)) return false;
    // A file that the model itself names is no temporary file, whatever it is called.
    if (!attributor.adapter.isTemporaryFile?.(event.path) || session.calls.mentioning(basename(event.path)))
      return false;
    record(event, "harness");
    if (event.kind === "rename") {
      const { time, pid, outcome, to: path } = event;
      observe({ kind: "write", time, pid, outcome, path });
    }
    return true;
  }

  function noteHandoff(event: Observation, owner: Owner): void {
    if (owner === "harness") return;
    // The ssh program is judged by its arguments, which tell Git's transport from a remote shell.
    if (event.kind === "exec" && basename(event.path) === "ssh") sshClients.add(event.pid);
    if (event.kind === "exit") sshClients.delete(event.pid);
    if (event.kind === "connect" && sshClients.has(event.pid)) return;
    // Portable capture sees only the shell. What a call's shell ran is inferred when the call ends.
    const onlyShellSeen = primary.run.capture === "portable" && typeof owner !== "object";
    const service = handoffIn(event) ?? (onlyShellSeen ? handoffInScript(event) : undefined);
    if (!service) return;
    if (typeof owner === "object" && event.kind === "exec")
      owner.handedOffBy = [...(owner.handedOffBy ?? []), quoteCommand(event.argv)];
    // A client and its connection are one handoff.
    if (lastHandoffPid === event.pid && event.kind === "connect") return;
    lastHandoffPid = event.pid;
    record(handoffGap(service, event), owner);
  }

  function observe(event: Observation, env?: Record<string, string>): void {
    // Most events are reads, and nothing follows from those.
    const reader = isPackedKind(event.kind) && worktrees.isEmpty() && attributor.placeRead(event.pid);
    if (reader) return void logOf(reader).record(event, attributionOf(reader));
    if (foldAtomicSave(event)) return;
    const owner = attributor.place(event, env);
    record(event, owner);
    noteHandoff(event, owner);
    if (event.kind === "write" && !event.created && !event.container) {
      for (const path of ledger.otherNamesOf(event.path)) record({ ...event, path }, owner);
    }
  }

  /**
   * Records a batch of reads at once. Returns false, recording nothing, unless all are sure to have one owner.
   */
  function observeReads(reads: Reads): boolean {
    if (!worktrees.isEmpty()) return false;
    const [reader, ...others] = Array.from(pidsIn(reads), attributor.placeRead);
    if (!reader || others.some((other) => other !== reader)) return false;
    logOf(reader).recordReads(reads, attributionOf(reader));
    return true;
  }

  /** Keeps a copy that the back end made of a file just before it changed again. */
  function keepVersion(path: string, copy: string): void {
    const writer = ledger.writerOf(path);
    const wanted = writer && writer.actor !== "harness";
    const named = worktrees.inWorkspace(path);
    const kept = store.call("keepFile", path, { copy, limit: wanted ? undefined : -1 });
    store.track(
      kept.then((blob) => blob && writer?.log.addVersion({ path: named, event: writer.event, ...blob })),
      100,
    );
  }

  return { observe, observeReads, record, keepVersion };
}

export type Intake = ReturnType<typeof createIntake>;
