import { posix } from "node:path";
import { commandOf, pathsOf, sendsKeystrokes } from "../catalog/tools/actions.js";
import { groupBy } from "../util/collections.js";
import { relativeTo } from "../util/paths.js";
import { printedText } from "./infer/shown.js";
import type { Transcript } from "./transcript.js";

/** How Codex, Claude Code and SWE-bench prompts name the folder. */
const STATED = [
  /<cwd>(\/[^<\n]*)<\/cwd>/,
  /^(?: - Primary working|Working) directory: (\/.*)$/m,
  /<uploaded_files>\s*(\/\S+)\s*<\/uploaded_files>/,
];
/** A shell prompt such as `root@box:/app# `, or OpenHands' note after a command. */
const SHOWN = /^\w+@[\w.-]+:(\/[^\s#$]*)[#$] |\[Current working directory: (\/[^\]\n]*)\]/m;
const SYSTEM_FOLDERS = /^\/(usr|tmp|etc|dev|proc|sys|bin|sbin|lib|lib64|opt|var|private)(\/|$)/;
/** Folders that contain projects, and so are never the workspace themselves. */
const SHARED_FOLDERS = /^\/(home|Users|root|mnt|srv|tmp|var|private|opt)$/;

/** The folder that the agent worked in, for a log that has no field for it. */
export function guessWorkspace(transcript: Transcript): string | undefined {
  for (const { role, text } of transcript.messages) {
    if (role === "assistant" || role === "reasoning") break;
    const stated = STATED.map((pattern) => pattern.exec(text)?.[1]).find(Boolean);
    if (stated) return stated.trim();
  }
  return shownByResults(transcript) ?? mostUsedFolder(transcript);
}

export function guessHome(workspace: string): string {
  return /^(\/[a-z])?\/(home|Users)\/[^/]+/.exec(workspace)?.[0] ?? "/root";
}

/** From a shell prompt, `pwd`, or a relative path that a result repeats in full, before any `cd`. */
function shownByResults({ calls, results }: Transcript): string | undefined {
  for (const call of calls) {
    const output = printedText(results.get(call.id)?.text ?? "");
    const command = commandOf(call) ?? "";
    const [, prompt, reported] = SHOWN.exec(output) ?? [];
    if (prompt ?? reported) return prompt ?? reported;
    // A screen starts with the prompt from before its commands.
    if (!sendsKeystrokes(call) && /(^|[\s;&])cd\s/.test(command)) return undefined;
    if (/^pwd\b/.test(command) && output.startsWith("/")) return output.split("\n")[0]?.trim();
    const [path] = pathsOf(call);
    const end = path && !path.startsWith("/") ? output.slice(0, 500).indexOf(`/${path}`) : -1;
    const root = end > 0 ? / (\/\S+)$/.exec(output.slice(0, end))?.[1] : undefined;
    if (root) return root;
  }
  return undefined;
}

function mostUsedFolder({ calls, results }: Transcript): string | undefined {
  const folders = calls.flatMap((call) => {
    if (results.get(call.id)?.text.includes("No such file")) return [];
    const [firstLine = ""] = (commandOf(call) ?? "").split("\n", 1);
    const entered = /^\s*cd\s+["']?(\/[\w./-]+)/.exec(firstLine)?.[1];
    if (entered) return [entered];
    const paths = [...pathsOf(call), ...(firstLine.match(/(?<=\s)\/\w[\w./-]*/g) ?? [])];
    return paths
      .filter((path) => path.startsWith("/"))
      .map((path) => (posix.extname(path) ? posix.dirname(path) : path));
  });
  const candidates = folders.filter((folder) => folder !== "/" && !SYSTEM_FOLDERS.test(folder));
  const scratch = folders.filter((folder) => /^\/(tmp|var|private|opt)\/./.test(folder));
  const byTop = groupBy(candidates.length > 0 ? candidates : scratch, (folder) => `/${folder.split("/")[1]}`);
  const [top, used = []] = [...byTop].sort(([, a], [, b]) => b.length - a.length)[0] ?? [];
  if (!top || !SHARED_FOLDERS.test(top)) return top;
  let common = used[0] ?? top;
  while (common !== top && used.some((folder) => relativeTo(common, folder) === undefined))
    common = posix.dirname(common);
  return common;
}
