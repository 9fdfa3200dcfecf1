import { readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { BULK_FOLDERS } from "../../catalog/folders.js";
import { relativeTo } from "../../util/paths.js";
import { TRIAL_FILE } from "../harbor/trial.js";

export const LOG_NAME = /\.(jsonl?|ndjson|traj|eval|proctor|bundle)(\.gz|\.zst)?$|(^|\/)opencode[^/]*\.db$/i;
const PARTS = [
  // Sub-agents of Claude Code, then of Gemini CLI
  /(^|\/)agent-[^/]*$|\/subagents\//,
  /\/chats\/[^/]+\//,
  // Sub-agents of Cline, then the pieces of an OpenCode session
  /\/sessions\/([^/]+)\/(?!\1\.messages\.json$)[^/]+\.json$/,
  /\/(msg|prt)_\w+\.json$/,
  // ATIF's continuations and sub-agents
  /(trajectory\.[^/]+|\.cont-\d+|subagent[^/]*)\.json$/,
];

/** Every file under a folder, each once. A link that leads out of the folder is not followed. */
export function filesUnder(folder: string, onUnreadable: (path: string, error: unknown) => void): string[] {
  const root = realpathSync(folder);
  const seen = new Set([root]);
  const files: string[] = [];
  const visit = (current: string) => {
    for (const name of readdirSync(current)) {
      const path = join(current, name);
      try {
        const stats = statSync(path, { throwIfNoEntry: false });
        const real = stats && realpathSync(path);
        if (!real || seen.has(real) || relativeTo(root, real) === undefined) continue;
        seen.add(real);
        if (stats.isFile()) files.push(path);
        else if (stats.isDirectory() && !BULK_FOLDERS.includes(name)) visit(path);
      } catch (error) {
        onUnreadable(path, error);
      }
    }
  };
  visit(folder);
  return files.sort();
}

/**
 * Whether a file is probably part of another log's run. These are read last, after that run has claimed them.
 */
export function isLikelyPart(path: string): boolean {
  return PARTS.some((pattern) => pattern.test(path));
}

/** The sort key for reading files. Trials come first, outermost first, since each claims its whole folder. */
export function readingRank(path: string): number {
  if (!TRIAL_FILE.test(path)) return Number(isLikelyPart(path));
  return -1 / (path.split("/").length + (path.endsWith("config.json") ? 0.5 : 0));
}
