import { posix } from "node:path";
import { isGlob, underGlob } from "../../util/globs.js";
import { relativeTo } from "../../util/paths.js";
import type { Effect } from "../infer/effect.js";
import type { KnownFiles } from "../infer/shell.js";
import { editedState, type FileState, learn, looksTheSame } from "./contents.js";

export interface FileChange {
  /** 0 for how the file was before the agent. */
  turn: number;
  path: string;
  /** Undefined once it is deleted. */
  state?: FileState;
  /** The event that wrote it. */
  event?: string;
}

export interface FileHistory extends KnownFiles {
  readonly changes: FileChange[];
  startTurn(turn: number): void;
  apply(effect: Effect, event: string): void;
  /**
   * Records that the log shows the file's whole text. If the text is new, `eventOf` gives the event that saw
   * it.
   */
  see(path: string, text: string, eventOf: () => string): void;
}

/**
 * Follows files through a run's effects. `wasMentioned` tells whether the log has shown a name so far: a file
 * that is written whole, and was never mentioned, is taken to be new.
 */
export function createFileHistory(wasMentioned: (name: string) => boolean): FileHistory {
  const changes: FileChange[] = [];
  const current = new Map<string, FileState | undefined>();
  const edited = new Set<string>();
  const folders = new Set(["/tmp"]);
  let turn = 0;
  let event: string | undefined;

  const unknown = (what: string) =>
    `${what} in turn ${turn}${event ? ` (${event})` : ""}; the log does not show the contents`;

  function set(path: string, state: FileState | undefined, when = turn, by = event): void {
    current.set(path, state);
    changes.push({ turn: when, path, state, event: when === 0 ? undefined : by });
    for (let folder = posix.dirname(path); !folders.has(folder); folder = posix.dirname(folder))
      folders.add(folder);
  }

  /** The state of a file that must exist. One that the run has not touched was there from the start. */
  function existing(path: string): FileState {
    const state = current.get(path) ?? { reason: "the log does not show the contents" };
    if (!current.get(path)) set(path, state, current.has(path) ? turn : 0);
    return state;
  }

  function see(path: string, text: string, eventOf = () => event): void {
    const state = existing(path);
    if (state.text === undefined) learn(state, text);
    else if (!looksTheSame(state.text, text)) set(path, { text, reason: "" }, turn, eventOf());
  }

  /** The known files that a path stands for: those that match a glob, or that are in a folder. */
  function filesUnder(path: string): string[] {
    if (!isGlob(path) && !folders.has(path)) return [];
    const matches = isGlob(path) ? underGlob(path) : (file: string) => relativeTo(path, file) !== undefined;
    return [...current.keys()].filter((file) => current.get(file) && matches(file));
  }

  function write(path: string, { contents, created, outcome }: Effect & { kind: "write" }): void {
    const isNew =
      !current.get(path) &&
      (current.has(path) || created || !wasMentioned(posix.basename(path))) &&
      // Only an edit that works on an empty file, such as appending, can have created it.
      (contents?.is !== "edited" || (contents.apply("") !== undefined && contents.revert !== undefined));
    const reason = unknown(outcome === "ok" ? "written" : "possibly written");
    let state: FileState = { reason };
    if (contents?.is === "edited") {
      const before = isNew ? { text: "", reason } : existing(path);
      if (outcome === "ok") state = editedState(before, contents, reason);
    } else {
      if (!isNew) existing(path);
      if (outcome === "ok" && contents?.is === "text") state = { text: contents.text, reason };
      if (outcome === "ok" && contents?.is === "copy") state = existing(contents.of);
    }
    if (!isNew) edited.add(path);
    set(path, state);
  }

  function move(from: string, to: string, { keep }: { keep: boolean }): void {
    const inside = filesUnder(from);
    if (inside.length === 0 && (isGlob(from) || folders.has(from))) return;
    for (const file of inside.length > 0 ? inside : [from]) {
      const target = isGlob(from)
        ? posix.join(posix.dirname(to), posix.basename(file))
        : to + file.slice(from.length);
      const state = existing(file);
      if (!keep) set(file, undefined);
      set(target, state);
    }
  }

  function remove(path: string, certain: boolean): void {
    const inside = filesUnder(path);
    const isFile = !isGlob(path) && !folders.has(path) && (current.get(path) || !current.has(path));
    for (const file of isFile ? [path] : inside) {
      if (certain) existing(file);
      if (current.get(file)) set(file, certain ? undefined : { reason: unknown("possibly deleted") });
    }
  }

  function isNewFileName(path: string): boolean {
    return !current.has(path) && !folders.has(path) && !isGlob(path) && posix.extname(path) !== "";
  }

  function applyWrite(effect: Effect & { kind: "write" }): void {
    const { path, contents, outcome } = effect;
    if (effect.directory) folders.add(path);
    else if (contents?.is === "copy" && (isGlob(contents.of) || folders.has(contents.of))) {
      if (outcome === "ok") move(contents.of, path, { keep: true });
    } else {
      for (const file of isGlob(path) ? filesUnder(path) : [path]) write(file, effect);
    }
  }

  function apply(effect: Effect): void {
    const certain = effect.outcome === "ok";
    switch (effect.kind) {
      case "read":
        if (effect.contents?.is === "text") see(effect.path, effect.contents.text);
        else if (certain && isNewFileName(effect.path)) existing(effect.path);
        break;
      case "list":
        if (!posix.extname(effect.path) && !current.has(effect.path)) folders.add(effect.path);
        break;
      case "write":
        applyWrite(effect);
        break;
      case "delete":
        remove(effect.path, certain);
        break;
      case "rename":
        if (certain) move(effect.path, effect.to, { keep: false });
        else remove(effect.path, certain);
    }
  }

  return {
    changes,
    see,
    startTurn(number) {
      // A reply can go on making calls after a sub-agent has had later turns.
      turn = Math.max(turn, number);
    },
    apply(effect, id) {
      event = id;
      if (effect.outcome !== "failed" && !effect.remote) apply(effect);
      event = undefined;
    },
    contentsOf: (path) => current.get(path)?.text,
    isFolder: (path) => folders.has(path),
    forgetEdits() {
      for (const path of edited)
        if (current.get(path)) set(path, { reason: unknown("possibly changed by git") });
    },
  };
}

/** Words before a name that ask for a new file: "create a.py", "write your notes to NOTES.md". */
const ASKS_TO_CREATE =
  /\b(create|generate|(write|save|output)( [\w' -]{1,40} (to|as|into))?|new)( (a|an|the|new|file|script|called|named))*:? [`'"*]*[\w./~-]*$/i;
const SAYS_MISSING = /^['’"`]?:? (No such file|does not exist|not found)/i;
const NAME_BEFORE = /[\w.-]$/;
const NAME_AFTER = /^([\w-]|\.\w)/;
const CONTEXT = 200;

/** Whether a prompt or a tool's result speaks of a file by this base name as one that exists. */
export function mentionsFile(text: string, name: string): boolean {
  if (name === "") return false;
  for (let at = text.indexOf(name); at !== -1; at = text.indexOf(name, at + name.length)) {
    const before = text.slice(Math.max(0, at - CONTEXT), at);
    const after = text.slice(at + name.length, at + name.length + CONTEXT);
    const isPartOfAnother = NAME_BEFORE.test(before) || NAME_AFTER.test(after);
    if (!isPartOfAnother && !SAYS_MISSING.test(after) && !ASKS_TO_CREATE.test(before)) return true;
  }
  return false;
}
