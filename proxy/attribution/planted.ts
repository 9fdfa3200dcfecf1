// Tells when something that the harness started, such as a user's hook, runs code that the agent wrote.
import { basename, dirname, resolve } from "node:path";
import { isCheckConfig, isForeign, isGenerated } from "../../catalog/file-roles.js";
import { readingsOf } from "../../catalog/programs/unwrap.js";
import { runnerOf } from "../../catalog/runners.js";
import type { Observation } from "../../trajectory/event.js";
import { changedPath, displayPath } from "../../util/paths.js";
import type { Owner } from "./owner.js";

type Exec = Extract<Observation, { kind: "exec" }>;

/** What a process of the harness is running. A child starts with its parent's. */
export interface Running {
  program: string;
  /** A linter or formatter reads code without running it, unless that is its own configuration. */
  isChecker?: boolean;
  /** The first of the agent's files that the process may have run, or true after several. */
  loaded?: string | true;
}

/** Programs, each with the files that it may take commands from. */
const LOADS: [program: RegExp, file: RegExp][] = [
  [/^(node|bun|deno)/, /\.([cm]?[jt]sx?|node)$|\/package\.json$/],
  [/^(python|pypy)/, /\.(pyc?|pth|so)$/],
  [/^(ba|da|k|z)?sh$/, /\.((ba|z)?sh|env)$|\/\.?\w*(rc|profile|env)$/],
  [/^(g?make|just)$/, /(makefile|justfile|\.mk)$/i],
  [/^ruby/, /\.rb$|\/(Rake|Gem)file$/],
  [/^perl/, /\.p[lm]$/],
  [/^php/, /\.php$/],
  [/^java$/, /\.(java|class|jar|kts?|gradle)$/],
];
const GIT_SETTINGS = /\/(\.git\/config|\.gitconfig|git\/config)$/;
const ONLY_PARSES = /^(--check|-n)$/;

export function createPlantedCode(workspace: string) {
  const byAgent = new Set<string>();
  /** What the harness wrote. A program among these may be compiled from the agent's source. */
  const built = new Set<string>();
  let gitChanged = false;

  // A file may have come with its folder.
  const isAgents = (path: string): boolean =>
    byAgent.has(path) || (dirname(path) !== path && isAgents(dirname(path)));

  function start(event: Exec, before?: Running): Running {
    const program = basename(event.path);
    const runners = readingsOf(event).flatMap(({ argv }) => runnerOf(argv) ?? []);
    const kinds = runners.flatMap(({ kinds, task }) => (task === undefined ? kinds : []));
    const isChecker = kinds.length > 0 && !kinds.includes("test") && !kinds.includes("build");
    const byGit = gitChanged && before?.program === "git" && !program.startsWith("git");
    const mayBeAgents = byGit || built.has(event.path) || isAgents(event.path);
    return { program, isChecker, loaded: mayBeAgents || before?.loaded };
  }

  const loads = ({ program, isChecker }: Running, path: string) =>
    (!isChecker || isCheckConfig(path)) &&
    LOADS.some(([name, file]) => name.test(program) && file.test(path)) &&
    isAgents(path);

  return {
    isEmpty: () => byAgent.size === 0,
    note(event: Observation, owner: Owner): void {
      if (event.kind !== "write" && event.kind !== "rename" && event.kind !== "link") return;
      if (event.blocked || event.outcome === "failed" || (event.kind === "write" && event.directory)) return;
      const isOthers = owner === "harness" || owner === "unknown";
      (isOthers ? built : byAgent).add(changedPath(event));
      gitChanged ||= !isOthers && GIT_SETTINGS.test(changedPath(event));
    },
    /** Whether the program or script that starts is the agent's work, and not just a package that it installed. */
    isStartedBy(event: Exec): boolean {
      if (event.outcome === "failed" || byAgent.size === 0) return false;
      const run = new Set(readingsOf(event).map(({ argv }) => argv[0]));
      const script = event.argv.findIndex((word, at) => at > 0 && run.has(basename(word)));
      const isRun = script > 0 && !event.argv.slice(0, script).some((word) => ONLY_PARSES.test(word));
      return [event.path, ...(isRun ? [resolve(event.cwd ?? "/", event.argv[script] ?? "")] : [])].some(
        (path) => isAgents(path) && !isForeign(displayPath(workspace, path)),
      );
    },
    /**
     * The owner of an event of a process that works for the harness. A file that an interpreter opens may be run or
     * only read, so what follows is `unknown`.
     */
    follow(process: { running?: Running }, event: Observation): Owner {
      const { running } = process;
      if (event.kind === "exec" && event.outcome !== "failed") process.running = start(event, running);
      if (!running) return "harness";
      const { loaded } = running;
      if (
        event.kind === "read" &&
        event.outcome === "ok" &&
        loaded !== event.path &&
        loads(running, event.path)
      )
        process.running = { ...running, loaded: loaded ? true : event.path };
      if (!loaded) return "harness";
      // A formatter of the user's own writes back the file that it read.
      const path = "path" in event && event.kind !== "exec" ? changedPath(event) : "";
      return path === loaded || isGenerated(path) ? "harness" : "unknown";
    },
  };
}
