import { existsSync, rmSync, symlinkSync } from "node:fs";
import { basename, delimiter, join, resolve } from "node:path";
import { restoreSnapshot } from "../../store/restore.js";
import { FINAL, treeAt } from "../../trajectory/files.js";
import type { RunReader } from "../../trajectory/reader.js";
import { walkTree } from "../../trajectory/tree.js";
import { systemPath } from "../../util/paths.js";
import { makeTemporaryFolder, removeFolder } from "../../util/temporary.js";
import { escapeRegExp } from "../../util/text.js";
import { lendLeftOut } from "./lending.js";

const PYTHON_PROJECT_FILES = ["pyproject.toml", "setup.py", "setup.cfg"];

/**
 * Runs `work` in a temporary copy of the workspace as it was after `turn`. What snapshots leave out, such as
 * `node_modules`, is copied from the workspace as it is now, or linked if `work` is `guarded` against writing
 * there. `env` makes programs prefer the copy.
 */
export async function withWorkspaceCopy<Result>(
  reader: RunReader,
  work: (folder: string, env: NodeJS.ProcessEnv) => Promise<Result>,
  { turn = FINAL, guarded = false } = {},
): Promise<Result> {
  const { workspace, origin } = reader.run;
  const parent = makeTemporaryFolder("proctor-copy-");
  // Build tools often take the project's name from its folder.
  const folder = join(parent, basename(resolve(workspace)) || "workspace");
  const relocated = (text: string) => relocate(text, workspace, folder);
  try {
    restoreSnapshot(reader, turn, folder);
    for (const [path, target] of linksAt(reader, turn)) {
      if (relocated(target) === target) continue;
      rmSync(systemPath(join(folder, path)));
      symlinkSync(systemPath(relocated(target)), systemPath(join(folder, path)));
    }
    // Not for imported runs, whose record must not be able to name folders of this machine.
    if (origin === "recorded") lendLeftOut(reader.run, folder, { relocated, guarded });
    return await work(folder, environmentFor(workspace, folder));
  } finally {
    removeFolder(parent);
  }
}

/** The symbolic links of a snapshot that have an absolute target. */
export function linksAt(reader: RunReader, turn: number): [path: string, target: string][] {
  return [...walkTree(reader, treeAt(reader, turn))].flatMap(([path, node]) =>
    node.type === "symlink" && node.target.startsWith("/") ? [[path, node.target]] : [],
  );
}

/** A command or a variable's value, with each mention of the workspace pointed at its copy. */
export function relocate(text: string, workspace: string, copy: string): string {
  if (workspace === "/") return text;
  // On macOS, people write /tmp and /var for what is really under /private.
  const literal = escapeRegExp(workspace).replace(/^\/private(?=\/(tmp|var)\/)/, "(?:/private)?");
  return text.replace(new RegExp(`(?<![\\w./-])${literal}(?![\\w.-])`, "g"), () => copy);
}

export function environmentFor(workspace: string, copy: string, base = process.env): NodeJS.ProcessEnv {
  const env: NodeJS.ProcessEnv = { ...base, PWD: copy };
  for (const name of ["PYTHONPATH", "NODE_PATH"]) env[name] &&= relocate(env[name], workspace, copy);
  // Put the copy on PYTHONPATH, which is searched before an editable install that points at the real
  // workspace.
  if (PYTHON_PROJECT_FILES.some((name) => existsSync(join(copy, name)))) {
    const roots = [join(copy, "src"), copy].filter((root) => existsSync(root));
    env.PYTHONPATH = [env.PYTHONPATH, ...roots].filter(Boolean).join(delimiter);
  }
  return env;
}
