import { commandOf, pathsOf } from "../../trajectory/actions.js";
import type { ToolCall } from "../../trajectory/conversation.js";
import { baseName } from "../exec/unwrap.js";
import type { Fact } from "../facts/fact.js";
import { mentions } from "./text.js";

const texts = new WeakMap<ToolCall, string>();

/** The part of a call that names programs and files. */
export function callText(call: ToolCall): string {
  const text =
    texts.get(call) ??
    commandOf(call) ??
    (pathsOf(call).join("\n") || JSON.stringify(call.input ?? "").replaceAll("\\n", "\n"));
  texts.set(call, text);
  return text;
}

/** Whether the fact's tool call names its program or file, as against a program reaching it unasked. */
export function isNamedByCall({ call, readings, path }: Fact): boolean {
  if (!call) return false;
  const names = readings?.map(({ argv }) => argv[0] ?? "") ?? [baseName(path ?? "")];
  return names.some((name) => mentions(callText(call), name));
}

/** Without a tool call, as in a script, there is nothing to tell the two apart: everything counts. */
export function isTyped(fact: Fact): boolean {
  return !fact.call || !(fact.readings ?? fact.path) || isNamedByCall(fact);
}
