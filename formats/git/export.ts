import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { describeCall } from "../../catalog/tools/describe-call.js";
import { treeAt } from "../../trajectory/files.js";
import type { RunReader } from "../../trajectory/reader.js";
import { diffTrees, EMPTY_TREE } from "../../trajectory/tree.js";
import { groupBy } from "../../util/collections.js";
import { messageOf, ProctorError } from "../../util/error.js";
import { systemPath } from "../../util/paths.js";
import { oneLine } from "../../util/text.js";
import { modeOf, quotePath } from "./unified-diff.js";

/** Makes an empty folder a git repository with one commit for the start and one for each turn. */
export async function exportGit(reader: RunReader, folder: string): Promise<void> {
  await git(folder, ["init", "--quiet", "--template=", "--initial-branch=main"]);
  // The recorded .gitattributes must not convert anything on checkout.
  mkdirSync(join(folder, ".git/info"));
  writeFileSync(join(folder, ".git/info/attributes"), "* -text -filter -ident -working-tree-encoding\n");
  await git(folder, ["fast-import", "--quiet"], commitsOf(reader));
  await git(folder, ["reset", "--quiet", "--hard"]);
}

function* commitsOf(reader: RunReader): Generator<string | Buffer> {
  const { run } = reader;
  const calls = groupBy(reader.calls(), ({ turn }) => turn);
  const start = { number: 0, endedAt: run.startedAt, command: undefined };
  let previous = EMPTY_TREE;
  for (const { number, endedAt, command } of [start, ...reader.turns()]) {
    const called = (calls.get(number) ?? []).map((call) => describeCall(call, run.workspace));
    const actions = (command ? [command] : called).map((action) => oneLine(action, 200));
    const subject =
      number === 0 ? "Before the agent" : oneLine([`Turn ${number}`, ...actions.slice(0, 1)].join(": "), 72);
    const seconds = Math.max(0, Math.floor((endedAt ?? run.startedAt ?? 0) / 1000));
    yield `commit refs/heads/main\ncommitter Proctor <proctor@localhost> ${seconds} +0000\n`;
    yield* data([subject, actions.join("\n"), `Run: ${run.id}\n`].filter(Boolean).join("\n\n"));
    const tree = treeAt(reader, number);
    yield* changesOf(reader, previous, tree);
    previous = tree;
  }
}

function* changesOf(reader: RunReader, from: string, to: string): Generator<string | Buffer> {
  const changes = [...diffTrees(reader, from, to)].filter(({ path }) => !/(^|\/)\.git(\/|$)/i.test(path));
  for (const { path, before } of changes)
    if (before && before.type !== "directory") yield `D ${quotePath(path)}\n`;
  for (const { path, after } of changes) {
    const contents =
      after?.type === "symlink"
        ? systemPath(after.target)
        : after?.type === "file" && reader.blob(after.hash);
    if (!contents) continue;
    yield `M ${modeOf(after)} inline ${quotePath(path)}\n`;
    yield* data(contents);
  }
}

function data(contents: string | Buffer): (string | Buffer)[] {
  return [`data ${Buffer.byteLength(contents)}\n`, contents, "\n"];
}

async function git(cwd: string, args: string[], input: Iterable<string | Buffer> = []): Promise<void> {
  // Ignore the user's git configuration, which could run hooks and filters on untrusted files.
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  const child = spawn("git", args, { cwd, env, stdio: ["pipe", "ignore", "pipe"] });
  const source = Readable.from(input).on("error", (error) => child.emit("error", error));
  source.pipe(child.stdin.on("error", () => {}));
  try {
    const [[code], complaint] = await Promise.all([once(child, "close"), text(child.stderr)]);
    if (code !== 0) throw new Error(complaint.trim());
  } catch (cause) {
    child.kill();
    throw new ProctorError(`git ${args[0]} failed: ${messageOf(cause)}`, { cause });
  }
}
