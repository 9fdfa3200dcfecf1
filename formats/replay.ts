import { resolvePath } from "../catalog/shell/scope.js";
import { actsUnseen, pathsOf, sendsKeystrokes } from "../catalog/tools/actions.js";
import type { Observation } from "../trajectory/event.js";
import type { Trajectory } from "../trajectory/trajectory.js";
import { createFileHistory, type FileChange, mentionsFile } from "./history/history.js";
import type { Infer } from "./infer/events.js";
import { foldPath } from "./infer/worktrees.js";
import type { Transcript } from "./transcript.js";

/** Shell tools that keep their folder from one call to the next. */
const LASTING_SHELLS = /^(Bash|execute_bash|terminal|run|bash_session)$/;
/** The end of a screen on which a program, and not the shell, waits for a line. */
const PROGRAM_PROMPT = /(\w\)?[:?] ?|>>> |\(Pdb\) |\[[yY]\/[nN]\]:? ?)$/;

/** Goes through a transcript's calls, adding their events to `trajectory`. Returns how files changed. */
export function replayCalls(transcript: Transcript, trajectory: Trajectory, infer: Infer): FileChange[] {
  const { workspace, home, status } = trajectory.run;
  const seen = transcript.messages.filter(({ role }) => role === "user").map(({ text }) => text);
  const history = createFileHistory((name) => seen.some((text) => mentionsFile(text, name)));
  const lastTurns = new Map(transcript.turns.map(({ thread, number }) => [thread, number]));
  const folders = new Map<string | undefined, string>();
  let screen = "";

  const gaps = transcript.gaps.toSorted((a, b) => b.turn - a.turn);
  function recordGapsBefore(end: number): void {
    for (let gap = gaps.at(-1); gap && gap.turn < end; gaps.pop(), gap = gaps.at(-1)) {
      const id = `e${trajectory.events.length + 1}`;
      trajectory.events.push({
        id,
        turn: gap.turn,
        toolCall: null,
        actor: "agent",
        ...gapOf(gap.reason, null),
      });
    }
  }

  for (const call of transcript.calls) {
    recordGapsBefore(call.turn);
    const result = transcript.results.get(call.id);
    const notes = transcript.notes.get(call.id) ?? {};
    const record = (observation: Observation) => {
      const id = `e${trajectory.events.length + 1}`;
      trajectory.events.push({ id, turn: call.turn, toolCall: call.id, actor: "agent", ...observation });
      return id;
    };
    const stillWaiting = !result && status === "interrupted" && lastTurns.get(call.thread) === call.turn;
    const answersProgram = sendsKeystrokes(call) && PROGRAM_PROMPT.test(screen.slice(-40));
    if (sendsKeystrokes(call)) screen = result?.text ?? "";
    if (stillWaiting)
      transcript.warnings.add("The log ends before a call's result, so that call has no events");
    if (stillWaiting || answersProgram) {
      seen.push(result?.text ?? "");
      continue;
    }

    const meant = { ...call, ...notes.meaning };
    const cwd = resolvePath(workspace, notes.cwd ?? folders.get(call.thread) ?? ".", home);
    const [path] = pathsOf(meant);
    history.startTurn(call.turn);
    if (path && notes.before !== undefined) {
      const file = foldPath(workspace, resolvePath(cwd, path, home));
      // Add the read that the tool made first, so that an earlier change to the file is not blamed on this
      // edit.
      const read = {
        kind: "read",
        ...file,
        time: call.time,
        pid: null,
        outcome: "ok",
        inferred: true,
      } as const;
      history.see(file.path, notes.before, () => record(read));
    }
    const inferred = infer(meant, result, {
      cwd,
      home,
      files: history,
      workspace,
      onEffect: (effect, observation) => history.apply(effect, record(observation)),
    });
    if (LASTING_SHELLS.test(call.name) || sendsKeystrokes(call) || trajectory.run.agent === "swe-agent")
      folders.set(call.thread, inferred.cwd);
    const isUnread = !result?.rejected && actsUnseen(meant);
    if (notes.gap) record(gapOf(notes.gap, call.time));
    else if (isUnread) record(gapOf(`what the tool ${call.name} did is not known`, call.time));
    seen.push(result?.text ?? "");
  }
  recordGapsBefore(Number.POSITIVE_INFINITY);
  return history.changes;
}

function gapOf(reason: string, time: number | null): Observation {
  return { kind: "gap", reason, time, pid: null, outcome: "unknown", inferred: true };
}
