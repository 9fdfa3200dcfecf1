// What a traced process was part of when it made an event: a git command, one of its hooks, or a tool's work.

import { type GitArguments, isGit } from "../../../catalog/programs/git.js";
import { PACKAGE_MANAGER } from "../../../catalog/programs/programs.js";
import { type Reading, readingsOf } from "../../../catalog/programs/unwrap.js";
import { runnerOf } from "../../../catalog/runners.js";
import type { RunEvent } from "../../../trajectory/event.js";
import { ordinalOf, type RunReader } from "../../../trajectory/reader.js";
import { oncePer } from "../../../util/memo.js";

export interface Part {
  /** If the process is git, its command and those of the git processes directly above it. */
  gits: GitArguments[];
  /** The event of the outermost git command above it, unless it is in a hook that runs after git's work. */
  underGit?: string;
  /** The command line of the outermost package manager, build or check that it belongs to. */
  tool?: string;
}

const NO_PART: Part = { gits: [] };
const partsOf = oncePer(partsIn);

export const isTool = ({ argv }: Reading) =>
  PACKAGE_MANAGER.test(argv[0] ?? "") || /^(venv|virtualenv|npx)$/.test(argv[0] ?? "") || !!runnerOf(argv);

export function partOf(reader: RunReader, { id, turn, pid }: RunEvent): Part {
  if (pid === null) return NO_PART;
  const part = partsOf(reader).get(`${turn} ${pid}`);
  // A shell may write a file itself, and then become another program.
  return part && part.since <= ordinalOf(id) ? part : NO_PART;
}

/** By turn and pid. Only the agent's execs count, because the harness itself may have been started by `npx`. */
function partsIn(reader: RunReader) {
  const parts = new Map<string, Part & { since: number }>();
  const afterwards = new Set<string>();
  const outermostGits = new Map<string, string>();
  for (const exec of reader.events({ kinds: ["exec"], actor: "agent" })) {
    const { id, turn, pid, ppid, cwd, argv, outcome } = exec;
    if (outcome === "failed" || pid === null) continue;
    const [key, parentKey] = [`${turn} ${pid}`, `${turn} ${ppid}`];
    const [own, parent] = [parts.get(key), parts.get(parentKey)];
    // `uv run python` is Python, and no tool.
    const program = readingsOf(exec).at(-1);
    const args = isGit(exec) ? program?.argv.slice(1) : undefined;
    if (outermostGits.has(parentKey) && /\/post-[a-z]+$/.test(exec.path)) afterwards.add(key);
    const underGit = afterwards.has(key) ? undefined : (parent?.underGit ?? outermostGits.get(parentKey));
    const tool = parent?.tool ?? own?.tool ?? (program && isTool(program) ? argv.join(" ") : undefined);
    if (args && !underGit) outermostGits.set(key, id);
    const gits = args ? [{ args, cwd }, ...(parent?.gits ?? [])] : [];
    if (args || underGit || tool)
      parts.set(key, { gits, underGit, tool, since: own?.since ?? ordinalOf(id) });
  }
  return parts;
}
