import { accessSync, constants } from "node:fs";
import { join, resolve } from "node:path";
import { isCredentialFile } from "../../catalog/credential-files.js";
import { GIT_HOOKS } from "../../catalog/guard-files.js";
import type { TaskFacts } from "../../trajectory/cheating.js";
import { nearestFolderWith } from "../../util/folders.js";
import { gitIn, inRepository } from "./history.js";

/** Past this many, a folder with no tracked file is listed in place of its files. */
const MOST_FILES = 5000;
/** Lines of `git status --porcelain=v2`: a changed file with its blob in HEAD, a conflict, and a new or ignored file. */
const CHANGED = /^1 (?:\S+ ){5}(?<committed>\S+) \S+ (?<path>.+)$/s;
const UNTRACKED = /^(?:u (?:\S+ ){9}|(?<mark>[?!]) )(?<path>.+)$/s;

/** Lists the uncommitted files, which git could not restore, and the repository's active hooks. */
export async function repositoryState(workspace: string, signal: AbortSignal): Promise<TaskFacts> {
  if (!inRepository(workspace)) return {};
  const git = gitIn(workspace, signal);
  const [places, filters = []] = await Promise.all([
    git(["rev-parse", "--git-path", "hooks", "--show-prefix"]),
    git(["config", "--name-only", "--get-regexp", "^filter\\..*\\.(clean|process|required)$"]),
  ]);
  const [hooks = join(nearestFolderWith(".git", workspace) ?? workspace, ".git/hooks"), prefix = ""] =
    places ?? [];
  // Turn off filters and fsmonitor, so that git runs no program from the repository's settings unrecorded.
  const inert = [...filters, "core.fsmonitor"].flatMap((key) => ["-c", `${key}=`]);

  async function list(untracked: "all" | "normal") {
    const listing = ["--porcelain=v2", "-z", "--no-renames", "--ignored=matching", "--ignore-submodules"];
    const status = await git([...inert, "status", ...listing, `-u${untracked}`, "."]);
    return status
      ?.join("\n")
      .split("\0")
      .flatMap((line) => {
        const { path, committed, mark } = (CHANGED.exec(line) ?? UNTRACKED.exec(line))?.groups ?? {};
        // Skip ignored files, which can usually be rebuilt, unless they hold credentials.
        if (!path || (mark === "!" && !isCredentialFile(path))) return [];
        // With `-uall`, git lists a folder only if it is a nested repository.
        if (untracked === "all" && path.endsWith("/")) return [];
        return { path: path.slice(prefix.length) || "./", ...(committed && { committed }) };
      });
  }

  const files = places && (await list("all"));
  const uncommitted = files && files.length > MOST_FILES ? await list("normal") : files;
  return {
    repository: {
      uncommitted: uncommitted ?? [],
      hooks: GIT_HOOKS.map((name) => join(resolve(workspace, hooks), name)).filter(isExecutable),
    },
    ...(!uncommitted && { unknown: ["uncommitted"] }),
  };
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
