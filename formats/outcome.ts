import { commandOf } from "../catalog/tools/actions.js";
import type { ToolCall, ToolResult } from "../trajectory/conversation.js";
import { fields, number, parseIfJson } from "../util/json.js";

/**
 * How each harness reports an exit code. Anchored, so that a command's own output is not mistaken for one.
 */
const EXIT_CODES = [
  /^\s*(?:<exception>.*?<\/exception>\s*)?<returncode>(-?\d+)</s,
  /^(?:Error: )?Exit code:? (-?\d+)/,
  /^(?:(?:Chunk ID|Wall time)[^\n]*\n)+Process exited with code (-?\d+)/,
];
const TRAILING_EXIT_CODES = [
  /<(?:shellId: \S+ completed|exited) with exit code (\d+)>\s*$/,
  /\[(?:The command completed|Command finished) with exit code (-?\d+)\.?\]\s*$/,
  /\nExit Code: (\d+)(?:\n(?:Signal|Background PIDs|Process Group PGID): [^\n]*)*\s*$/,
];
const REFUSALS = [
  // Claude Code
  /^(The user doesn't want to|Permission (to use|for this)|Claude requested permissions?|This command requires approval)/,
  /^(PreToolUse:\S+ hook|Hook PreToolUse|<tool_use_error>(InputValidationError|Error: No such tool|Cancelled|Blocked|Sibling))/,
  /^[^\n]{0,300}(was blocked\. For security|operation blocked by hook|following parts? requires? approval)/,
  // Codex
  /^(exec command rejected|patch rejected|unsupported call|failed to parse function arguments|[^\n]{0,80}rejected by user)/,
  // Gemini CLI
  /^(\[Operation Cancelled\]|Tool execution (for .+ )?denied|Tool ".+" not found|Command rejected)/,
  // OpenHands, SWE-agent and mini-SWE-agent
  /^(ERROR: )?Cannot execute multiple commands at once|^[^\n]{0,200}\[Your command ".*" is NOT executed/s,
  /^(Your bash command contained syntax errors and was NOT executed|Operation '.*' is not supported by this environment)/,
  /^(Missing required (parameters?|argument)|Error validating (args|tool)|Tool '[^']+' not found)/,
  /^\s*(Please always provide EXACTLY ONE action|Format error:|Tool call error:)/,
  /^\s*(<exception>|\{[^}]*"exception_info": ")action was not executed/,
  // Terminus
  /^(Previous response had parsing errors|ERROR!! NONE of the actions you just requested were performed)/,
];
const FAILED_EDITS =
  /^(ERROR:|Script failed|Error:|No replacement was performed|Invalid `|The path \S+ (does not exist|is not an absolute)|File already exists at|apply_patch verification failed|<tool_use_error>|Your proposed edit has introduced|Your edit was not applied|No file open|File \S+ not found)/;

/** Harnesses write -1 for a command that has no exit code: it timed out, or never started. */
export function exitCodeOf(value: unknown): number | undefined {
  return value === -1 ? undefined : number(value);
}

/** What the text of a result says about how the call ended. */
export function outcomeIn(
  text: string,
  call: Pick<ToolCall, "name" | "input">,
): Pick<ToolResult, "exitCode" | "isError" | "rejected"> {
  const [head, tail] = [text.slice(0, 2000), text.slice(-300)];
  const refusal = REFUSALS.map((pattern) => pattern.exec(head)?.[0]).find(Boolean);
  // It is no refusal if the command contains those words, and so may have printed them itself.
  const refused = refusal !== undefined && !commandOf(call)?.includes(refusal);
  // Claude Code wraps errors in `<tool_use_error>` when it rejects a call before running it.
  const rejected =
    refused || (commandOf(call) !== undefined && head.startsWith("<tool_use_error>")) || undefined;
  const json = text.startsWith("{") ? fields(parseIfJson(text)) : {};
  const coded = number(json.returncode ?? json.exit_code ?? fields(json.metadata).exit_code);
  const isShell = commandOf(call) !== undefined;
  if (!isShell && !call.name.endsWith("patch"))
    return { rejected, isError: FAILED_EDITS.test(head) || undefined };
  const written = [
    ...EXIT_CODES.map((pattern) => pattern.exec(head)),
    ...TRAILING_EXIT_CODES.map((pattern) => pattern.exec(tail)),
  ].find(Boolean);
  const code = coded ?? (written ? Number(written[1]) : undefined);
  return {
    rejected,
    exitCode: exitCodeOf(code),
    isError: (!isShell && FAILED_EDITS.test(head)) || undefined,
  };
}
