// Compares the turns that a fork replayed with its parent's.
import { splitUserText } from "../../catalog/tools/harness-text.js";
import type { ToolCall, ToolResult, Turn } from "../../trajectory/conversation.js";
import { snapshotFinder } from "../../trajectory/files.js";
import type { Divergence } from "../../trajectory/fork.js";
import type { RunReader } from "../../trajectory/reader.js";
import { isRedactionOf, REDACTED } from "../../trajectory/redact.js";
import { diffTrees, EMPTY_TREE } from "../../trajectory/tree.js";
import { groupBy } from "../../util/collections.js";
import { listed, oneLine } from "../../util/text.js";
import { differenceTest } from "./moved.js";
import type { ForkPlan } from "./plan.js";
import type { Replay, ReplayOptions } from "./replay.js";

type Move = ReplayOptions["move"];
type Found = Omit<Divergence, "turn">;

/** In the order of the turns. A file is named at the turn where it comes to differ, and not again. */
export function divergencesOf(
  { parent, turns }: ForkPlan,
  fork: RunReader,
  served: Replay["served"],
  move: Move,
): Divergence[] {
  const all: Divergence[] = [];
  const add = (turn: number, found: Found[]) => all.push(...found.map((each) => ({ turn, ...each })));
  const compareFiles = fileComparer(parent, fork, move);
  const [theirCalls, ourCalls] = [parent, fork].map((reader) => groupBy(reader.calls(), ({ turn }) => turn));

  add(0, compareFiles(0, 0));
  let latest = 0;
  for (const [at, turn] of served.entries()) {
    if (!turn) {
      add(latest, [
        { kind: "course", summary: "a sub-agent asked for a reply that the record does not hold" },
      ]);
      continue;
    }
    latest = turn.number;
    const calls = theirCalls?.get(latest) ?? [];
    add(latest, lostFromRecord(parent, turn, calls));
    for (const [index, call] of calls.entries()) {
      const again = ourCalls?.get(at + 1)?.[index];
      add(latest, compareResults(call, parent.result(call.id), again && fork.result(again.id), move));
    }
    if (!turn.thread) add(latest, compareFiles(latest, at + 1));
  }
  const missed = turns.find((turn) => !served.includes(turn));
  if (missed) add(missed.number, [{ kind: "course", summary: "the agent never asked for this reply" }]);
  return all.sort((a, b) => a.turn - b.turn);
}

function lostFromRecord(parent: RunReader, { number }: Turn, calls: ToolCall[]): Found[] {
  const messages = parent.messages().filter(({ turn }) => turn === number);
  const reply = [...calls.map(({ input }) => input), ...messages.filter(({ role }) => role === "assistant")];
  const summaries = [
    JSON.stringify(reply).includes(REDACTED) &&
      `a secret was redacted from the recorded reply, so the agent was given ${REDACTED} in its place`,
    messages.some(({ role }) => role === "summary") &&
      "the parent's history was summarised here, while the fork keeps all of it",
  ];
  return summaries.flatMap((summary) => (summary ? { kind: "reply", summary } : []));
}

/** A tool result without the reminders that the agent adds, which differ from model to model. */
const toolsOwn = (result: string) =>
  splitUserText(result)
    .flatMap(({ role, text }) => (role === "reminder" ? [] : text))
    .join("\n");

function compareResults(
  { name }: ToolCall,
  before: ToolResult | undefined,
  now: ToolResult | undefined,
  move: Move,
): Found[] {
  // A result is recorded from the next request, which the last turn of a run does not have.
  if (!before || !now) return [];
  const endingOf = ({ exitCode, isError }: ToolResult) =>
    isError ? `failed${exitCode ? ` with code ${exitCode}` : ""}` : "succeeded";
  const [expected, printed] = [toolsOwn(move(before.text)), toolsOwn(now.text)];
  const [was, is] = [expected.split("\n"), printed.split("\n")];
  const line = [...was, ...is].findIndex((_, at) => !isRedactionOf(was[at] ?? "", is[at] ?? ""));
  const tool = oneLine(name, 40);
  if (endingOf(before) !== endingOf(now))
    return [
      {
        kind: "result",
        summary: `${tool} ${endingOf(now)}, and in the parent it ${endingOf(before)}: ${oneLine(printed, 160)}`,
      },
    ];
  if (line < 0 || isRedactionOf(expected, printed)) return [];
  const quoted = (lines: string[]) => JSON.stringify(oneLine(lines[line] ?? "", 80));
  return [{ kind: "output", summary: `${tool} printed ${quoted(is)}, and in the parent ${quoted(was)}` }];
}

/** Returns a function that compares the two runs' files, given a turn of each. */
function fileComparer(parent: RunReader, fork: RunReader, move: Move) {
  const blobs = { blob: (hash: string) => parent.blob(hash) ?? fork.blob(hash) };
  const treesOf = (reader: RunReader) => {
    const find = snapshotFinder(reader);
    return (turn: number) => reader.snapshots()[turn === 0 ? 0 : find(turn)]?.tree ?? EMPTY_TREE;
  };
  const [theirs, ours] = [treesOf(parent), treesOf(fork)];
  let known = new Set<string>();

  return (parentTurn: number, forkTurn: number): Found[] => {
    const changes = [...diffTrees(blobs, theirs(parentTurn), ours(forkTurn))];
    const differing = changes.filter(differenceTest(blobs, move));
    const fresh = differing.filter(({ path }) => !known.has(path));
    known = new Set(differing.map(({ path }) => path));
    const names = fresh.map(
      ({ path, before, after }) =>
        `${oneLine(path, 80)} ${before ? (after ? "differs" : "is missing") : "is new"}`,
    );
    return names.length > 0 ? [{ kind: "files", summary: listed(names, 5) }] : [];
  };
}
