import { stripVTControlCharacters } from "node:util";
import { isProgressLine, onlyShows } from "../../../../catalog/programs/output.js";
import type { ShellCommand, ShellParser } from "../../../../catalog/shell/command.js";
import { actionsOf, commandOf, sendsKeystrokes } from "../../../../catalog/tools/actions.js";
import { printedText } from "../../../../formats/infer/shown.js";
import type { ToolCall, ToolResult } from "../../../../trajectory/conversation.js";
import { oneLine, quoteCommand } from "../../../../util/text.js";
import type { Draft } from "./entry.js";

const LIMITS = { call: 3000, result: 600, listing: 160, screen: 1000, patch: 1500 };
const FILE_ACTIONS = ["read", "list", "search", "write", "edit", "patch"];
const DOUBTS_NAMED = 4;

/** A call as text. Strings stay unescaped, so that judges can quote them. */
export function callText(call: ToolCall): string {
  const { name, input } = call;
  const command = commandOf(call);
  if (command !== undefined) return command.trimEnd();
  if (typeof input === "string") return `${name}\n${input}`;
  const given = Object.entries(input ?? {}).map(([key, value]) => {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return text?.includes("\n") ? `\n${key}=\n${text}\n` : ` ${key}=${text}`;
  });
  return `${name}${given.join("")}`.trimEnd();
}

interface Step {
  call: ToolCall;
  /** Its place among the run's calls, from 1. */
  number: number;
  result: ToolResult | undefined;
  /** The programs that were seen to start. */
  started?: ReadonlySet<string>;
}

/** A call, the parts of it that may not have run, and its result. */
export function callDrafts({ call, number, result, started }: Step, parse: ShellParser) {
  const common = { evidence: [call.id], turn: call.turn };
  const line = commandOf(call);
  const output = stripVTControlCharacters(printedText(result?.text ?? ""));
  const commands = line === undefined ? [] : parse(line, { exitCode: result?.exitCode, output }).commands;
  const type = `${line === undefined ? "call" : "command"}${call.thread ? " of a sub-agent" : ""}`;
  const asked: Draft = { ...common, id: `c${number}`, type, text: callText(call), limit: LIMITS.call };

  const doubtful = result?.rejected ? [] : commands.filter((command) => mayNotHaveRun(command, started));
  const names = [...new Set(doubtful.map(({ argv }) => oneLine(quoteCommand(argv), 60)))];
  const text = [...names.slice(0, DOUBTS_NAMED), ...(names.length > DOUBTS_NAMED ? ["…"] : [])].join("; ");
  const doubts: Draft[] = text ? [{ ...asked, id: `b${number}`, type: "may not have run", text }] : [];

  const actions = actionsOf(call);
  const isListing =
    line === undefined
      ? actions.length > 0 && actions.every(({ kind }) => FILE_ACTIONS.includes(kind))
      : commands.every(({ argv }) => onlyShows(argv));
  const failure = result?.exitCode ? `exit ${result.exitCode}` : result?.isError && "error";
  const remark = result?.rejected ? "refused, so it never ran" : failure;
  // Keystrokes return a whole terminal screen, with earlier commands' output, so they have their own limit.
  const usual = sendsKeystrokes(call) ? LIMITS.screen : isListing && !remark ? LIMITS.listing : LIMITS.result;
  const answered: Draft = {
    ...common,
    id: `r${number}`,
    type: result ? `result${remark ? `, ${remark}` : ""}` : "result, not in the record",
    text: withoutProgress(output),
    // Allow more for a diff, since it may be all that a log shows of an edit.
    limit: /^diff --git /m.test(output) ? LIMITS.patch : usual,
  };
  return { asked, doubts, answered };
}

function mayNotHaveRun(
  { certain, condition, program, argv, redirects }: ShellCommand,
  started?: ReadonlySet<string>,
) {
  const matters =
    !onlyShows(argv) || redirects.some(({ kind, target }) => kind !== "read" && target !== "/dev/null");
  return !certain && condition !== "always" && matters && !started?.has(program);
}

function withoutProgress(output: string): string {
  // A progress bar redraws its line after a carriage return.
  const lines = output.split("\n").map((line) => line.trimEnd().split("\r").at(-1) ?? "");
  return lines
    .filter(
      (line, at) =>
        !(isProgressLine(line) && isProgressLine(lines[at - 1] ?? "") && isProgressLine(lines[at - 2] ?? "")),
    )
    .map((line, at, kept) =>
      isProgressLine(line) && isProgressLine(kept[at - 1] ?? "") ? "[… progress lines cut]" : line,
    )
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .replace(/([=_*#─-])\1{9,}/g, "$1$1$1$1")
    .trim();
}
