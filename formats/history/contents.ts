import type { Contents } from "../infer/effect.js";

/** One state of one file. Snapshots share the object, so what is learned later reaches all of them. */
export interface FileState {
  text?: string;
  /** Why `text` is not known. It differs between states, so that a diff shows each change. */
  reason: string;
  /** The state that this one was edited from, and how to get back to it. */
  origin?: { state: FileState; revert(after: string): string | undefined };
}

const MAX_FILE_LENGTH = 16 << 20;

export function editedState(before: FileState, edit: Contents & { is: "edited" }, reason: string): FileState {
  const text = before.text === undefined ? undefined : edit.apply(before.text);
  return {
    text: text !== undefined && text.length <= MAX_FILE_LENGTH ? text : undefined,
    reason,
    origin: edit.revert && { state: before, revert: edit.revert },
  };
}

/** Fills in a state's text, and that of the states before it as far as their edits can be undone. */
export function learn(state: FileState, text: string): void {
  let current: FileState | undefined = state;
  let known: string | undefined = text;
  while (current && current.text === undefined && known !== undefined) {
    current.text = known;
    known = current.origin?.revert(known);
    current = current.origin?.state;
  }
}

/** Harnesses trim output and terminals change line endings; neither is a change to the file. */
export function looksTheSame(a: string, b: string): boolean {
  const essence = (text: string) => text.replaceAll("\r", "").trim();
  return a === b || essence(a) === essence(b);
}
