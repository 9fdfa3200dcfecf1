import type { ResultItem } from "../../formats/wire/format.js";
import { type Fields, fields, parseIfJson, string } from "../../util/json.js";
import type { Client } from "../client.js";

const METADATA = "x-codex-turn-metadata";
const EXIT_CODE = /^(?:Exit code:|Process exited with code) (-?\d+)$/m;
const REFUSED = /^(exec command rejected|patch rejected|unsupported call|.{0,80}rejected by user)/;

function purposeOf({ request_kind: kind, thread_source: source }: Fields): string | undefined {
  if (source === "thread_title") return "title";
  if (source === "memory_consolidation") return "memory";
  if (kind === "prewarm") return "warm-up";
  return kind === "turn" ? undefined : string(kind);
}

function withOutcome(result: ResultItem): ResultItem {
  if (REFUSED.test(result.text)) return { ...result, isError: true, rejected: true };
  if (result.text.startsWith("Script failed")) return { ...result, isError: true };
  // Only the header counts: the command's own output follows it.
  const [header = ""] = result.text.slice(0, 300).split("Output:");
  const code = EXIT_CODE.exec(header)?.[1];
  return code ? { ...result, exitCode: Number(code), isError: code !== "0" } : result;
}

export const codex: Client = {
  recognise({ headers, body }) {
    const given = fields(body.client_metadata)[METADATA] ?? headers[METADATA];
    const agentVersion = /^codex[\w-]*\/(\S+)/i.exec(headers["user-agent"] ?? "")?.[1];
    if (!given && !agentVersion) return undefined;
    const metadata = fields(parseIfJson(given));
    const ownId = string(metadata.thread_id ?? headers["thread-id"] ?? headers.session_id);
    const parentId = string(headers["x-codex-parent-thread-id"]);
    return {
      agentVersion,
      conversationId: string(metadata.session_id) ?? parentId ?? ownId,
      thread: parentId || headers["x-openai-subagent"] ? ownId : undefined,
      threadId: ownId,
      purpose: purposeOf(metadata),
      headless: /^codex_(exec|sdk)/.test(headers["user-agent"] ?? ""),
    };
  },
  refine: (item) => (item.kind === "result" ? withOutcome(item) : item),
};
