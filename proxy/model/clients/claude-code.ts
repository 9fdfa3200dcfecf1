import { fields, parseIfJson, string } from "../json.js";
import { type Item, isText, type Prompt, type ResultItem, textItems } from "../wire/format.js";
import type { Client } from "./client.js";

const REMINDER = /(<system-reminder>[\s\S]*?<\/system-reminder>)/;
const INJECTED =
  /^\s*(<(system-reminder|local-command-\w+|task-notification|bash-std\w+|ide_\w+)>|\[Request interrupted|Base directory for this skill:|Stop hook feedback:|Tool loaded\.$)/;
const SUMMARY = /^\s*This session is being continued from a previous conversation/;
const SUMMARY_REQUEST = /Your task is to create a detailed summary of/;
const SUGGESTION_REQUEST = /^\[SUGGESTION MODE/;
const REFUSED =
  /^(The user doesn't want to|Permission (to use|for this)|Claude requested permissions?|This command requires approval|PreToolUse:\S+ hook|<tool_use_error>(InputValidationError|Error: No such tool|Cancelled|Blocked))|^.{0,300}(was blocked\. For security|requires? approval|needs approval)/;

function purposeOf({ items, tools }: Prompt, requestClass: unknown): string | undefined {
  const asked = items.findLast((item) => isText(item, "user"))?.text ?? "";
  if (requestClass === "compaction" || SUMMARY_REQUEST.test(asked.slice(0, 2000))) return "compaction";
  if (tools.length === 1 && tools[0]?.name === "web_search") return "web search";
  if (requestClass) return requestClass === "auxiliary" ? "helper" : undefined;
  return tools.length === 0 || SUGGESTION_REQUEST.test(asked) ? "helper" : undefined;
}

function withOutcome(result: ResultItem): ResultItem {
  if (!result.isError) return result;
  const exitCode = /^Exit code (\d+)/.exec(result.text)?.[1];
  if (exitCode) return { ...result, exitCode: Number(exitCode) };
  return REFUSED.test(result.text) ? { ...result, rejected: true } : result;
}

function splitUserText(text: string): Item[] {
  return text.split(REMINDER).flatMap((part) => {
    if (SUMMARY.test(part)) return textItems("summary", [part]);
    return textItems(INJECTED.test(part) ? "reminder" : "user", [part.trim()]);
  });
}

export const claudeCode: Client = {
  recognise({ headers, body, prompt }) {
    const agentVersion = /^claude-cli\/(\S+)/.exec(headers["user-agent"] ?? "")?.[1];
    if (!agentVersion) return undefined;
    const user = fields(parseIfJson(fields(body.metadata).user_id));
    return {
      agentVersion,
      conversationId: string(headers["x-claude-code-session-id"] ?? user.session_id),
      thread: string(headers["x-claude-code-agent-id"]),
      purpose: purposeOf(prompt, headers["x-claude-code-request-class"]),
    };
  },
  refine(item) {
    if (item.kind === "result") return withOutcome(item);
    // This line is for the provider's billing, and changes with each request.
    if (isText(item, "system")) return item.text.startsWith("x-anthropic-billing-header:") ? [] : item;
    return isText(item, "user") ? splitUserText(item.text) : item;
  },
};
