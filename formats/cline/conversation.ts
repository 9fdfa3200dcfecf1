import type { ToolCall, Turn } from "../../trajectory/conversation.js";
import { type Fields, fields, number, objects, parseIfJson, string } from "../../util/json.js";
import { blocksOf } from "../messages/anthropic.js";
import type { WrittenCall } from "../messages/calls-in-text.js";
import { noteUnreadCalls } from "../messages/unread.js";
import { textIn, timeOf, usageOf } from "../messages/values.js";
import type { CallNotes, Transcript, Where } from "../transcript.js";

/**
 * Tools that take a list and give one result for each item. Each maps to the list's key and an item's key.
 */
const BATCHES: Record<string, [list: string, item: string]> = {
  run_commands: ["commands", "command"],
  read_files: ["files", "path"],
  search_codebase: ["queries", "query"],
  fetch_web_content: ["requests", "url"],
};
const RESULT_HEADING = /^\[(\w+)(?:\] Result:| .*?\] Result:)\s*/s;
const NOT_RUN = /^(Skipping tool |Tool \[.*?\] was not executed|Tool was interrupted and not executed)/s;
const REFUSED =
  /^(The user denied this operation|The tool execution failed with the following error:\s*<error>\s*Missing value|Access to .* is blocked by the \.clineignore)/;
const EXIT_CODE =
  /^Command (?:exited with code|failed with exit code|executed successfully \(exit code) (\d+)/;
const FROM_THE_USER = /<(task|user_input|user_message|feedback|answer)(?: [^>]*)?>(.*?)<\/\1>/gs;
const ANSWERED_BY_THE_USER = /^(attempt_completion|ask_followup_question|plan_mode_respond)$/;

/** Gives a function that adds one thread's messages. The extension also writes calls and results as text. */
export function createConversation(transcript: Transcript, thread?: string, isExtension = false) {
  const callsById = new Map<unknown, ToolCall[]>();

  function addReply(message: Fields, where: Where): void {
    const model = fields(message.modelInfo);
    const { cost } = fields(message.metrics);
    const usage = usageOf(message.metrics);
    const turn = transcript.turn({ ...where, usage, model: string(model.id ?? model.modelId) });
    if (number(cost)) transcript.facts.costUsd = (transcript.facts.costUsd ?? 0) + Number(cost);
    const blocks = blocksOf(message.content);
    const writesTags = isExtension && !blocks.some(({ type }) => type === "tool_use");
    for (const block of blocks) {
      if (block.type === "tool_use") callsById.set(block.id, addCalls(turn, block));
      else if (block.type === "thinking") transcript.say(turn, "reasoning", textIn(block.thinking));
      else transcript.say(turn, "assistant", textIn(block));
      for (const call of writesTags ? taggedCalls(textIn(block)) : []) addCalls(turn, { ...call });
    }
  }

  function addCalls(turn: Turn, { id, name: given, input }: Fields): ToolCall[] {
    const name = string(given) ?? "unknown";
    const [list, key = ""] = Object.hasOwn(BATCHES, name) ? (BATCHES[name] ?? []) : [];
    const items = list ? [parseIfJson(fields(input)[list]) ?? []].flat() : [];
    const inputs = items.map((item) => (typeof item === "string" ? { [key]: item } : item));
    // The final answer is the reply to the user.
    if (name === "attempt_completion") transcript.say(turn, "assistant", textIn(fields(input).result));
    return (inputs.length > 0 ? inputs : [input]).map((each) =>
      transcript.call(turn, string(id), name, each, notesOn(name, fields(each))),
    );
  }

  function addAnswer(message: Fields, where: Where): void {
    const blocks = blocksOf(message.content);
    for (let at = 0; at < blocks.length; at++) {
      const block = blocks[at] ?? {};
      const text = textIn(block);
      const tool = isExtension ? RESULT_HEADING.exec(text) : null;
      if (block.type === "tool_result") addResults(block, where);
      else if (tool) {
        // A heading is followed by its result, in the same block or in the next.
        const body = text.slice(tool[0].length) || textIn(blocks[++at]);
        addResult(transcript.waitingCall(tool[1]), { result: body }, where);
      } else if (isExtension && NOT_RUN.test(text)) {
        const call = transcript.waitingCall(/\[(\w+)/.exec(text)?.[1]);
        if (call) transcript.result(call, { text, time: where.time, rejected: true });
      } else addText(text, where);
    }
  }

  function addText(text: string, where: Where): void {
    const isContext = text.startsWith("<environment_details>");
    const said = isContext ? [] : [...text.matchAll(FROM_THE_USER)];
    for (const [, , words = ""] of said) transcript.user(words, where);
    if (said.length > 0 || isExtension)
      transcript.tell("reminder", isContext ? text : text.replace(FROM_THE_USER, ""), where);
    else transcript.user(text, where);
  }

  function addResults({ tool_use_id: id, content, is_error: failed }: Fields, where: Where): void {
    const calls = callsById.get(id) ?? [undefined];
    const parsed = parseIfJson(content);
    const entries = objects([parsed].flat()).filter((entry) => "success" in entry);
    for (const [index, call] of calls.entries()) {
      const whole = {
        result: textIn(content).replace(RESULT_HEADING, ""),
        success: failed ? false : undefined,
      };
      // The command line reports a tool's own failure in an entry. A bare error means that it never started.
      const refused = failed === true && entries.length === 0 && "error" in fields(parsed);
      addResult(call, entries[index] ?? { ...whole, refused }, where);
    }
  }

  function addResult(
    call: ToolCall | undefined,
    { result, error, success, refused }: Fields,
    where: Where,
  ): void {
    const text = textIn(result) || textIn(error);
    const code = EXIT_CODE.exec(textIn(error) || (isExtension ? text : ""))?.[1];
    const ranWell = success === true && call?.name === "run_commands";
    transcript.result(call, {
      text,
      time: where.time,
      isError: success === false || (isExtension && text.startsWith("The tool execution failed")),
      exitCode: code ? Number(code) : ranWell ? 0 : undefined,
      rejected: refused === true || (isExtension && (REFUSED.test(text) || NOT_RUN.test(text))) || undefined,
    });
    if (ANSWERED_BY_THE_USER.test(call?.name ?? "") || REFUSED.test(text))
      for (const [, , words = ""] of text.matchAll(FROM_THE_USER)) transcript.user(words, where);
  }

  return (message: Fields): void => {
    const where = { thread, time: timeOf(message.ts) };
    if (message.role === "assistant") addReply(message, where);
    else addAnswer(message, where);
    noteUnreadCalls(transcript, message);
  };
}

function notesOn(name: string, input: Fields): CallNotes {
  // Mark this as a partial read: the extension later replaces the shown contents with a note.
  if (name === "read_file") return { meaning: { name, input: { ...input, offset: 0 } } };
  // Cline inserts before the line that it names, and other editors after it.
  const line = number(input.insert_line);
  return line ? { meaning: { name, input: { ...input, insert_line: line - 1 } } } : {};
}

const TOOLS = [
  "execute_command read_file write_to_file replace_in_file apply_patch search_files list_files",
  "list_code_definition_names browser_action use_mcp_tool access_mcp_resource web_fetch web_search use_skill",
  "use_subagents ask_followup_question attempt_completion new_task plan_mode_respond act_mode_respond",
  "load_mcp_documentation condense summarize_task report_bug new_rule",
].join(" ");
const CALL = new RegExp(`<(${TOOLS.replaceAll(" ", "|")})>(.*?)</\\1>`, "gs");
/** A file's contents can hold their own closing tag, so they reach to the last one. */
const ARGUMENT = /<(content|diff)>\n?(.*)<\/\1>|<(\w+)>(.*?)<\/\3>/gs;

/** The calls that a model wrote as tags in its reply: `<read_file><path>a</path></read_file>`. */
function taggedCalls(reply: string): WrittenCall[] {
  return [...reply.matchAll(CALL)].map(([, name = "", body = ""]) => ({
    name,
    input: Object.fromEntries(
      [...body.matchAll(ARGUMENT)].map(([, long, text, short, value]) =>
        long ? [long, text] : [short, value?.trim()],
      ),
    ),
  }));
}
