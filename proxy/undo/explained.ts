// Where the capture cannot show who wrote a file, the agent's calls have to account for what is new in it.
import { basename } from "node:path";
import { actionsOf, commandOf } from "../../catalog/tools/actions.js";
import { editContents } from "../../formats/infer/edits.js";
import type { ToolCall } from "../../trajectory/conversation.js";
import { textOf } from "../../trajectory/files.js";
import type { RunReader } from "../../trajectory/reader.js";
import { findNode } from "../../trajectory/tree.js";
import type { Step } from "./history.js";

const tokensIn = (text: string) => text.match(/[\p{L}\p{N}]+|\S/gu) ?? [];
const withPlainEnds = (text: string) => text.replaceAll("\r\n", "\n").trimEnd();

export function isExplained(reader: RunReader, path: string, { before, after, unproven }: Step): boolean {
  if (!unproven || after?.type !== "file") return true;
  if (before?.type === "file" && before.hash === after.hash) return true;
  const calls = unproven.calls.flatMap((id) => reader.call(id) ?? []);
  const [old, text] = [textOf(reader, before) ?? "", textOf(reader, after)];
  const expected = replayed(calls, path, withPlainEnds(old) + (old.endsWith("\n") ? "\n" : ""));
  if (expected !== undefined) return withPlainEnds(expected) === withPlainEnds(text ?? "");

  const said = calls.map((call) => commandOf(call) ?? JSON.stringify(call.input)).join("\n");
  const isCopy = said.split(/[\s"';&|<>]+/).some((word) => {
    const source = findNode(
      reader,
      unproven.tree,
      word.replace(`${reader.run.workspace}/`, "").replace(/^\.\//, ""),
    );
    return source?.type === "file" && source.hash === after.hash;
  });
  return isCopy || (text !== undefined && addsOnlyWordsOf(said, old, text));
}

/** What file tools make of a text. Undefined if a call is of another kind, or does not apply exactly. */
function replayed(calls: ToolCall[], path: string, old: string): string | undefined {
  const actions = calls
    .flatMap(actionsOf)
    .filter((action) => !("path" in action) || basename(action.path) === basename(path));
  let text = actions.length > 0 ? old : undefined;
  for (const action of actions) {
    const edit = action.kind === "edit" ? editContents(action) : undefined;
    if (action.kind === "write") text = action.content;
    else if (edit?.is === "text") text = edit.text;
    else text = edit?.is === "edited" && text !== undefined ? edit.apply?.(text) : undefined;
  }
  return text;
}

function addsOnlyWordsOf(said: string, old: string, text: string): boolean {
  const given = new Set(tokensIn(`${said} ${said.replace(/\\./g, " ")}`));
  const left = new Map<string, number>();
  for (const token of tokensIn(old)) left.set(token, (left.get(token) ?? 0) + 1);
  return tokensIn(text).every((token) => {
    const count = left.get(token) ?? 0;
    left.set(token, count - 1);
    return count > 0 || given.has(token);
  });
}
