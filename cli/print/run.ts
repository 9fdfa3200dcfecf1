import { describeCall } from "../../catalog/tools/describe-call.js";
import type { RunSummary } from "../../store/runs.js";
import { type Divergence, describeFork, isReplayed } from "../../trajectory/fork.js";
import type { RunReader } from "../../trajectory/reader.js";
import { type AuthoredChange, authoredChanges } from "../../trajectory/turn-changes.js";
import { groupBy } from "../../util/collections.js";
import { abridged, oneLine, plural, quoteCommand } from "../../util/text.js";
import { table } from "../output.js";
import { coverageLines } from "./coverage.js";
import { replayLines } from "./fork.js";

const MOST_LISTED = 8;

export function usageOf(reader: RunReader) {
  const requests = [...reader.turns(), ...reader.sideRequests()];
  const total = (kind: "input" | "output") =>
    requests.reduce((sum, { usage }) => sum + (usage?.[kind] ?? 0), 0);
  return { input: total("input"), output: total("output") };
}

/** A run's particulars, then what was said and changed in each turn. */
export function runLines(run: RunSummary, reader: RunReader, divergences?: Divergence[]): string[] {
  return [...table(headerOf(run, reader, divergences)), ...turnLines(reader)];
}

export function labelsOf({ labels }: RunSummary): string {
  return Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    .join(" ");
}

function headerOf(run: RunSummary, reader: RunReader, divergences?: Divergence[]): string[][] {
  const usage = usageOf(reader);
  const exit = run.exit && `, exit ${run.exit.signal ?? run.exit.code}`;
  const counts = [plural(run.turns, "turn"), plural(run.toolCalls, "tool call"), plural(run.events, "event")];
  const fields: Record<string, (string | undefined | false)[]> = {
    Run: [`${run.id} (${run.status}${exit ?? ""})`],
    Agent: [[run.agent, run.agentVersion, run.model].filter(Boolean).join(" ")],
    Command: [run.command && quoteCommand(run.command)],
    Source: [run.source && `${run.source.file} (${run.source.format})`],
    Continues: [run.continues],
    "Fork of": [run.fork && describeFork(run.fork)],
    Replay: divergences ? replayLines(divergences) : [],
    Task: [run.task],
    Workspace: [run.workspace],
    Labels: [labelsOf(run)],
    Size: [
      counts.join(", "),
      usage.input > 0 && `${plural(usage.input, "token")} in, ${usage.output.toLocaleString("en-US")} out`,
    ],
    Capture: [run.capture, ...coverageLines(run.coverage)],
    "Left out": abridged(
      (run.excluded ?? []).map(({ path, reason }) => `${path} (${reason})`),
      MOST_LISTED,
    ),
    Warnings: abridged(run.warnings ?? [], MOST_LISTED),
    Hash: [run.hash],
  };
  return Object.entries(fields).flatMap(([name, values]) =>
    values.filter(Boolean).map((value, at) => [at === 0 ? name : "", oneLine(String(value), 200)]),
  );
}

function* turnLines(reader: RunReader): Generator<string> {
  const calls = groupBy(reader.calls(), ({ turn }) => turn);
  const said = groupBy(
    reader
      .messages()
      .filter(({ role, inherited }) => !inherited && (role === "user" || role === "assistant")),
    ({ turn }) => turn,
  );
  for (const { number, thread, command } of reader.turns()) {
    yield `\nTurn ${number}${thread ? ` (sub-agent ${oneLine(thread, 40)})` : ""}${isReplayed(reader.run, number) ? " (replayed)" : ""}`;
    if (command) yield `  $ ${oneLine(command)}`;
    for (const { role, text } of said.get(number) ?? []) yield `  ${role}: ${oneLine(text)}`;
    for (const call of calls.get(number) ?? [])
      yield `  ${oneLine(describeCall(call, reader.run.workspace, "$ "))}`;
    for (const line of abridged(authoredChanges(reader, number).map(describeChange), MOST_LISTED))
      yield `    ${oneLine(line)}`;
  }
}

function describeChange({ path, before, after, actors }: AuthoredChange): string {
  return `${before ? (after ? "changed" : "deleted") : "created"} ${path}${actors.includes("agent") ? "" : ` (${actors.join(", ")})`}`;
}
