import { type Fields, fields, objects } from "../../util/json.js";
import type { Transcript } from "../transcript.js";

const CALL_TYPE = /(tool|function|shell)[-_.]?(use|call|request|invocation)$/i;
const CALL_KEY = /^(tool|function)_?(use|call|request|invocation)s?$/i;
/**
 * Keys and types not to search for calls: tool results may quote calls, and tool definitions look like them.
 */
const NOT_A_CALL = /result|response|output|observation|^tools$|^extra$/i;

/** The objects in a record that have the shape of a tool call, in any model API's or agent's spelling. */
export function callShapesIn(value: unknown): Fields[] {
  if (Array.isArray(value)) return value.flatMap(callShapesIn);
  const object = fields(value);
  const type = typeof object.type === "string" ? object.type : "";
  if (CALL_TYPE.test(type)) return [object];
  if (type !== "response_item" && NOT_A_CALL.test(type)) return [];
  return Object.entries(object).flatMap(([key, inner]) => {
    if (typeof inner !== "object" || NOT_A_CALL.test(key)) return [];
    return CALL_KEY.test(key) ? objects([inner].flat()) : callShapesIn(inner);
  });
}

/** Call this after reading a record. It notes a gap for any tool call in it that the importer missed. */
export function noteUnreadCalls(transcript: Transcript, record: unknown): void {
  const isRead = ({ id, call_id, tool_call_id, toolCallId }: Fields) => {
    const ids = [id, call_id, tool_call_id, toolCallId].filter((each) => typeof each === "string");
    if (ids.length === 0) return transcript.calls.at(-1)?.turn === transcript.turns.length;
    return ids.some((each) => transcript.callNamed(each));
  };
  if (!callShapesIn(record).every(isRead)) noteUnread(transcript);
}

export function noteUnread(transcript: Transcript): void {
  transcript.gap("the log holds a call in a form that was not read");
  transcript.warnings.add(
    "The log holds calls in a form that Proctor cannot read, so what they did is not known",
  );
}
