// A project's instruction files as git had them when a logged run began, since logs leave them out.
import { spawnSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { posix, resolve } from "node:path";
import { instructionFamilyOf, logFolders } from "../../../agents/logs.js";
import { FOREIGN_FOLDER } from "../../../catalog/folders.js";
import type { FindProject } from "../../../formats/import/keep.js";
import type { Run } from "../../../trajectory/run.js";
import { attempt } from "../../../util/attempt.js";
import { decodeText } from "../../../util/encoding.js";
import { ProctorError } from "../../../util/error.js";
import { relativeTo } from "../../../util/paths.js";
import { type Repository, repositoryOf } from "../../../util/repository.js";
import { knownFile } from "./known-files.js";
import { projectDocuments } from "./project.js";

const LINK_MODE = "120000";
const DEEPEST_LINK = 5;

/**
 * Finds each run's git repository: `folder` if given, or else the workspace that the log names. The latter is
 * trusted only for logs in the user's own log folders, so that a stranger's log cannot point at local files.
 */
export function projectFinder(folder?: string, env = process.env): FindProject {
  const named = folder === undefined ? undefined : requireRepository(folder);
  const read = new Map<string, Record<string, string>>();
  return (run) => {
    const family = instructionFamilyOf(run.agent) ?? (named && "agents");
    const { repository, start } = named ?? ownPlaceOf(run, env) ?? {};
    if (!family || !repository || start === undefined) return undefined;
    const { root, commonDir } = repository;
    const project = posix.basename(commonDir) === ".git" ? posix.dirname(commonDir) : root;
    const commit = (!named && checkedOutAt(root, run.startedAt)) || committedBy(root, run.startedAt);
    if (!commit) return { project };
    const key = [commit, start, family].join("\0");
    const files = read.get(key) ?? filesAt(root, commit, start, family);
    read.set(key, files);
    return { project, instructionFiles: { commit, files } };
  };
}

/** `start` is the agent's folder, relative to the repository. */
type Place = { repository: Repository; start: string };

function requireRepository(folder: string): Place {
  if (!existsSync(folder)) throw new ProctorError(`--project ${folder}: no such folder`);
  const real = realpathSync(folder);
  const repository = repositoryOf(real);
  if (!repository || !git(repository.root, "rev-parse", "--git-dir"))
    throw new ProctorError(`--project ${folder} is not in a git repository that git can read`);
  return { repository, start: relativeTo(repository.root, real) ?? "" };
}

function ownPlaceOf({ source, workspace }: Run, env: NodeJS.ProcessEnv): Place | undefined {
  const real = (path: string) => attempt(() => realpathSync.native(path)) ?? resolve(path);
  const log = source && real(source.file);
  const isOwn = log && logFolders(env).some((folder) => relativeTo(real(folder), log));
  const repository = isOwn ? attempt(() => repositoryOf(real(workspace))) : undefined;
  if (!repository) return undefined;
  // A folder that is gone was most likely a worktree, and so a checkout of the whole repository.
  return { repository, start: (existsSync(workspace) && relativeTo(repository.root, real(workspace))) || "" };
}

function git(root: string, ...args: string[]): Buffer | undefined {
  // Drop GIT_* variables: if a git hook started Proctor, they would point git at another repository.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_")));
  const options = { cwd: root, env: { ...env, GIT_NO_LAZY_FETCH: "1" }, maxBuffer: 2 ** 28, timeout: 20_000 };
  const { status, stdout } = spawnSync("git", ["-c", "log.showSignature=false", ...args], options);
  return status === 0 ? stdout : undefined;
}

/** The commit that was checked out at `time`, if the reflog goes back that far. */
function checkedOutAt(root: string, time: number | null): string | undefined {
  if (time === null) return undefined;
  const reflog = git(root, "log", "--walk-reflogs", "--date=unix", "--format=%H %gd", "HEAD", "--");
  const entries = [...String(reflog ?? "").matchAll(/^(\w+) .*@\{(\d+)\}$/gm)];
  return entries.find(([, , seconds]) => Number(seconds) * 1000 <= time)?.[1];
}

function committedBy(root: string, time: number | null): string | undefined {
  const before = time === null ? [] : [`--min-age=${Math.floor(time / 1000)}`];
  return (
    git(root, "rev-list", "-1", "--first-parent", ...before, "HEAD", "--")
      ?.toString()
      .trim() || undefined
  );
}

/** One agent family's instruction files at `commit`, and their imports, by path from the agent's folder. */
function filesAt(root: string, commit: string, start: string, family: string): Record<string, string> {
  const listing = String(git(root, "ls-tree", "-rz", commit) ?? "");
  const blobs = new Map(
    [...listing.matchAll(/(\d+) blob (\w+)\t([^\0]+)/g)].map(([, mode, id = "", path = ""]) => [
      path,
      { mode, id },
    ]),
  );
  function read(path: string, links = 0): string | undefined {
    const blob = blobs.get(path);
    const bytes = blob && git(root, "cat-file", "blob", blob.id);
    if (!bytes || blob.mode !== LINK_MODE) return bytes && decodeText(bytes);
    return links < DEEPEST_LINK ? read(posix.join(posix.dirname(path), String(bytes)), links + 1) : undefined;
  }
  const applies = (path: string) => {
    const { family: own, folder = "" } = knownFile(path) ?? {};
    const isRelated = `${start}/`.startsWith(`${folder}/`) || `${folder}/`.startsWith(`${start}/`);
    return (
      own === family &&
      (!start || !folder || isRelated) &&
      !path.split("/").some((name) => FOREIGN_FOLDER.test(name))
    );
  };
  const files = { paths: () => blobs.keys(), read, exists: (path: string) => blobs.has(path) };
  return Object.fromEntries(
    projectDocuments(files, [...blobs.keys()].filter(applies)).map(({ origin: { file = "" }, text }) => [
      posix.relative(`/${start}`, `/${file}`),
      text,
    ]),
  );
}
