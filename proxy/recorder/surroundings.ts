import { existsSync, mkdirSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { programIndex } from "../../agents/program.js";
import { storeLocation } from "../../store/location.js";
import { secretsIn } from "../../trajectory/redaction/sources.js";
import { messageOf, ProctorError } from "../../util/error.js";
import { followLinks } from "../../util/follow-links.js";
import { relativeTo } from "../../util/paths.js";
import { makeTemporaryFolder, removeFolder } from "../../util/temporary.js";

const STORE_CONTENTS = ["proctor.db", "proctor.db-wal", "proctor.db-shm", "blobs", "recorders", "reserve"];

/** Where a run takes place. All paths are resolved, as the kernel reports them. */
export interface Surroundings {
  workspace: string;
  cwd: string;
  store: string;
  /** The parts of the store that the agent must keep out of. */
  sealed: string[];
}

export function resolveSurroundings(options: {
  workspace?: string;
  cwd?: string;
  store?: string;
}): Surroundings {
  const workspace = resolveFolder(options.workspace ?? ".", "workspace");
  const usual = relativeTo(workspace, process.cwd()) === undefined ? workspace : process.cwd();
  const cwd = options.cwd === undefined ? usual : resolveFolder(options.cwd, "working folder");
  const store = resolveFolder(storeLocation(options.store), "store", { create: true });
  const holdsWorkspace = relativeTo(store, workspace) !== undefined;
  return {
    workspace,
    cwd,
    store,
    sealed: holdsWorkspace ? STORE_CONTENTS.map((name) => join(store, name)) : [store],
  };
}

/** A private folder that lasts as long as the run. */
export function makeScratch(): string {
  let scratch: string | undefined;
  try {
    scratch = makeTemporaryFolder("proctor-");
    // Write a file as a test, since a full disk may still have room for a folder.
    writeFileSync(join(scratch, "pid"), String(process.pid));
    return scratch;
  } catch (error) {
    if (scratch) removeFolder(scratch);
    throw new ProctorError(
      `Cannot write to the temporary folder ${tmpdir()}: ${messageOf(error)}. Set TMPDIR to another one`,
    );
  }
}

/** The agent may have been given another home folder than Proctor's. */
export function homesOf({ HOME }: NodeJS.ProcessEnv): string[] {
  return [...new Set([HOME, homedir()].flatMap((home) => (home ? followLinks(resolve(home)) : [])))];
}

/** Whether the text of a judges file takes a key from this variable. */
export function isKeyOfJudges(name: string, judges = ""): boolean {
  return [...judges.matchAll(/apiKeyEnv\W+(\w+)/g)].some(([, named]) => named === name);
}

/** The names of the variables that hold a key. */
export function keyNamesIn(env: NodeJS.ProcessEnv, judges?: string): string[] {
  return Object.keys(env).filter(
    (name) => secretsIn({ [name]: env[name] }).length > 0 || isKeyOfJudges(name, judges),
  );
}

function resolveFolder(path: string, role: string, { create = false } = {}): string {
  try {
    if (create) mkdirSync(path, { recursive: true, mode: 0o700 });
    if (!statSync(path).isDirectory()) throw new Error("it is not a folder");
    return realpathSync.native(path);
  } catch (cause) {
    throw new ProctorError(`Cannot use ${path} as the ${role}: ${messageOf(cause)}`, { cause });
  }
}

/**
 * Makes the program's path absolute if it exists from the current folder but not from `cwd`, where the agent
 * starts.
 */
export function findableFrom(cwd: string, command: string[]): string[] {
  const at = /(^|\/)(ba|da|z)?sh$/.test(command[0] ?? "") ? 1 : programIndex(command);
  const word = command[at] ?? "";
  // A first word without a slash is looked up in PATH.
  const namesFile = at === 0 ? word.includes("/") : /[./]/.test(word);
  return namesFile && !existsSync(resolve(cwd, word)) && existsSync(word)
    ? command.with(at, resolve(word))
    : command;
}
