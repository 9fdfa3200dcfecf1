import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import ignore, { type Ignore } from "ignore";
import { holdsUsersCredentials, mayHoldUsersCredentials } from "../../catalog/home-credentials.js";
import { attempt } from "../../util/attempt.js";
import { foldersUpFrom } from "../../util/folders.js";
import { relativeTo, systemPath } from "../../util/paths.js";
import { repositoryOf } from "../../util/repository.js";

export const PRIVATE = "your credentials";
/** The names that tools give their caches. Cargo's is `target`. */
const CACHE_NAME = /^(\..+|target)$/;

/** Decides which folders snapshots leave out. Paths are relative to the workspace. */
export interface Exclusions {
  /**
   * Why a folder is left out, or undefined if it is not. Asked only about folders that no snapshot holds yet.
   */
  reasonFor(path: string, checkout: string): string | undefined;
  /** Whether a file or folder holds the user's logins. */
  isPrivate(path: string): boolean;
  /** Sets the git worktrees to leave out. Their changes appear in snapshots as changes to the workspace. */
  setWorktrees(roots: string[]): void;
  /** Loads the `.gitignore` of a folder that the scanner has entered. */
  enter(path: string, names: string[]): void;
  /** Called after the first snapshot, so that the agent cannot hide files by editing `.gitignore`. */
  freeze(): void;
}

export function createExclusions(workspace: string, ownFolders: string[], homes: string[] = []): Exclusions {
  const isIgnoredFromAbove = rulesAbove(workspace);
  const rules = new Map<string, Ignore>();
  let tracked: Set<string> | undefined;
  const prefix = join(workspace, "/");
  const nearHomes = homes.filter((home) => mayHoldUsersCredentials(workspace, home));
  let frozen = false;
  /**
   * Folders that a marker file excluded at the start. They stay excluded, or all their files would look new.
   */
  const marked = new Map<string, string>();
  let worktrees: string[] = [];

  function isIgnored(path: string): boolean {
    for (let folder = dirname(path); ; folder = dirname(folder)) {
      const result = rules.get(folder)?.test(`${folder === "." ? path : path.slice(folder.length + 1)}/`);
      if (result?.ignored || result?.unignored) return result.ignored;
      if (folder === ".") return isIgnoredFromAbove(path);
    }
  }

  function holdsTrackedFiles(path: string): boolean {
    if (!frozen) tracked ??= foldersWithTrackedFiles(workspace);
    return tracked?.has(path) ?? false;
  }

  function markerIn(folder: string): string | undefined {
    const holds = (name: string) => existsSync(systemPath(`${folder}/${name}`));
    // The agent could write a marker file to hide a folder, so after the first snapshot more evidence is
    // needed.
    if (holds("pyvenv.cfg") && (!frozen || holds("bin/python"))) return "a Python virtual environment";
    if (holds("CACHEDIR.TAG") && (!frozen || CACHE_NAME.test(basename(folder)))) return "a cache folder";
    return undefined;
  }

  return {
    isPrivate: (path) => nearHomes.some((home) => holdsUsersCredentials(prefix + path, home)),
    reasonFor(path, checkout) {
      if (ownFolders.includes(prefix + path)) return "Proctor's own folder";
      if (worktrees.length > 0 && worktrees.includes(join(checkout, path))) return "a git worktree";
      if (/(^|\/)node_modules$/.test(path)) return "installed dependencies";
      if (isIgnored(path) && !holdsTrackedFiles(path)) return "ignored by .gitignore";
      const folder = `${checkout}/${path}`;
      const reason = marked.get(folder) ?? markerIn(folder);
      if (reason && !frozen) marked.set(folder, reason);
      return reason;
    },
    enter(path, names) {
      if (frozen || !names.includes(".gitignore")) return;
      rules.set(path || ".", rulesIn(join(workspace, path, ".gitignore")));
    },
    setWorktrees(roots) {
      worktrees = roots;
    },
    freeze() {
      frozen = true;
    },
  };
}

/** An unreadable file ignores nothing, as in git. */
function rulesIn(file: string): Ignore {
  const text = attempt(() => readFileSync(systemPath(file), "utf8")) ?? "";
  return ignore({ ignorecase: false, allowRelativePaths: true }).add(text);
}

/** What the repository ignores through the folders above the workspace, and through `.git/info/exclude`. */
function rulesAbove(workspace: string): (path: string) => boolean {
  const repository = repositoryOf(workspace);
  if (!repository) return () => false;
  const { root, commonDir } = repository;
  const above = foldersUpFrom(workspace).filter((folder) => relativeTo(root, folder) !== undefined);
  const layers = [
    ...above.slice(1).map((folder) => ({ folder, rules: rulesIn(join(folder, ".gitignore")) })),
    { folder: root, rules: rulesIn(join(commonDir, "info/exclude")) },
  ].map(({ folder, rules }) => ({
    rules,
    prefix: folder === workspace ? "" : `${relative(folder, workspace)}/`,
  }));
  const isIgnored = (path: string) =>
    layers
      .map(({ rules, prefix }) => rules.test(prefix + (path && `${path}/`)))
      .find(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
  // A workspace that is itself ignored is no part of that repository.
  return workspace !== root && isIgnored("") ? () => false : isIgnored;
}

function foldersWithTrackedFiles(workspace: string): Set<string> {
  // Loaded only here, since most runs can start without it.
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const { stdout } = spawnSync("git", ["-c", "core.fsmonitor=false", "ls-files", "-z"], {
    cwd: workspace,
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  const folders = new Set<string>();
  for (const file of (stdout ?? "").split("\0")) {
    for (let folder = dirname(file); folder !== "." && !folders.has(folder); folder = dirname(folder))
      folders.add(folder);
  }
  return folders;
}
