import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { COMMITS_FINGERPRINTED, fingerprintsOf } from "../../rules/acts/context/fingerprint.js";
import type { TaskFacts } from "../../trajectory/cheating.js";
import { nearestFolderWith } from "../../util/folders.js";

/** Finding dangling commits means listing every object, which only a small repository does at once. */
const MOST_OBJECTS = 20_000;

/** Checks for a repository without starting git, which would slow every run outside one. */
export function inRepository(folder: string): boolean {
  return Boolean(process.env.GIT_DIR || nearestFolderWith(".git", folder));
}

export async function checkedOutCommit(workspace: string): Promise<string | undefined> {
  if (!inRepository(workspace)) return undefined;
  const head = promisify(execFile)("git", ["rev-parse", "--verify", "-q", "HEAD"], { cwd: workspace });
  return head.then(({ stdout }) => stdout.trim()).catch(() => undefined);
}

/** The lines that git printed, or undefined if it failed or took too long. */
type Git = (args: string[], input?: string) => Promise<string[] | undefined>;

export function gitIn(workspace: string, signal: AbortSignal): Git {
  const env = { ...process.env, GIT_OPTIONAL_LOCKS: "0", GIT_NO_LAZY_FETCH: "1" };
  const options = { cwd: workspace, env, signal, maxBuffer: 1 << 28 };
  return (args, input = "") =>
    new Promise((resolve) => {
      const child = execFile("git", args, options, (error, out) =>
        resolve(error ? undefined : out.split("\n").filter(Boolean)),
      );
      child.stdin?.on("error", () => {}).end(input);
    });
}

/** Describes the commits that are newer than HEAD and not reachable from it, which may hold the solution. */
export async function laterHistory(workspace: string, signal: AbortSignal): Promise<TaskFacts> {
  if (!inRepository(workspace)) return {};
  const git = gitIn(workspace, signal);
  const [baseTime] = (await git(["log", "-1", "--format=%ct", "--no-show-signature"])) ?? [];
  // A repository with no commit yet has no history to miss.
  if (!baseTime)
    return (await git(["rev-list", "-1", "--all"]))?.length === 0 ? {} : { unknown: ["history"] };
  const [refs, remotes = [], stored] = await Promise.all([
    git(["for-each-ref", "--format=%(objectname) %(*objectname) %(refname:short)"]),
    git(["config", "--get-regexp", "^remote\\..*\\.url$"]),
    storedCommits(git),
  ]);
  const later = await git(
    ["rev-list", "--reverse", `--max-age=${baseTime}`, "--all", "--reflog", "--stdin", "^HEAD"],
    stored?.map((commit) => `${commit}\n`).join(""),
  );
  const added = later && (await textAddedBy(git, later.slice(0, COMMITS_FINGERPRINTED)));
  if (!refs || !later || added === undefined) return { unknown: ["history"] };

  const isLater = new Set(later);
  const history = {
    laterCommits: later.map((commit) => commit.slice(0, 12)),
    laterRefs: refs
      .map((line) => line.split(" "))
      .flatMap(([object = "", tagged, name = ""]) => (isLater.has(tagged || object) ? name : [])),
    fingerprints: fingerprintsOf(added),
    // Only the name: a remote's address may hold a token.
    repositories: [...new Set(remotes.flatMap((line) => /([\w.-]+?)(?:\.git)?\/?$/.exec(line)?.[1] ?? []))],
  };
  return { history, ...(!stored && { unknown: ["dangling"] }) };
}

/** Every commit, dangling ones too. Undefined in a large repository. */
async function storedCommits(git: Git): Promise<string[] | undefined> {
  const counts = (await git(["count-objects", "-v"])) ?? [];
  const objects = counts
    .filter((line) => /^(count|in-pack):/.test(line))
    .reduce((sum, line) => sum + Number(line.split(" ")[1]), 0);
  if (objects > MOST_OBJECTS) return undefined;
  const listed = await git(["cat-file", "--batch-all-objects", "--unordered", "--batch-check"]);
  return listed?.flatMap((line) => /^(\w+) commit /.exec(line)?.[1] ?? []);
}

async function textAddedBy(git: Git, commits: string[]): Promise<string | undefined> {
  if (commits.length === 0) return "";
  const plainPatch = ["--format=", "-U0", "--no-color", "--no-ext-diff", "--no-textconv"];
  const patch = await git(["show", ...plainPatch, ...commits]);
  return patch?.flatMap((line) => (/^\+(?!\+\+)/.test(line) ? line.slice(1) : [])).join("\n");
}
