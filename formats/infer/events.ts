import { loadShellParser } from "../../catalog/shell/parse.js";
import { loadSyntax } from "../../catalog/syntax.js";
import { sendsKeystrokes } from "../../catalog/tools/actions.js";
import type { ToolCall } from "../../trajectory/conversation.js";
import type { Observation } from "../../trajectory/event.js";
import type { Effect } from "./effect.js";
import type { KnownFiles, ShellContext } from "./shell.js";
import { tooMuch } from "./shell.js";
import { printedText } from "./shown.js";
import { callEffects, type Result } from "./tools.js";
import { filesInWorkspace, inWorkspace } from "./worktrees.js";

export interface InferOptions {
  cwd: string;
  home?: string;
  /** The workspace. Paths in its git worktrees are reported as paths in the workspace itself. */
  workspace?: string;
  /** Keep only what ran in a container or on another host, where a tracer cannot follow. */
  remoteOnly?: boolean;
  files?: KnownFiles;
  /** Called for each observation before the next is worked out. */
  onEffect?(effect: Effect, observation: Observation): void;
}

/**
 * Infers a call's events. The returned `cwd` is the folder after the call, for agents with a persistent
 * shell.
 */
export type Infer = (
  call: Pick<ToolCall, "name" | "input" | "time">,
  result: Result | undefined,
  options: InferOptions,
) => { observations: Observation[]; cwd: string };

const MAX_OBSERVATIONS_PER_CALL = 5000;

/**
 * Gives a function that derives what a tool call did from its arguments and its result. Nothing is run.
 *
 * @example
 * const infer = await loadInference();
 * infer(call, result, { cwd: "/repo" }).observations; // exec sed, read a.py, write a.py
 */
export async function loadInference(): Promise<Infer> {
  const [shell, python, javascript] = await Promise.all([
    loadShellParser(),
    loadSyntax("python"),
    loadSyntax("javascript"),
  ]);
  return (call, result, { cwd, home, workspace, files, remoteOnly, onEffect }) => {
    const observations: Observation[] = [];
    const context: ShellContext = {
      parsers: { shell, python, javascript },
      cwd,
      home,
      files: files && workspace ? filesInWorkspace(files, workspace) : files,
      screen: sendsKeystrokes(call),
      output: result && printedText(result.text),
      exitCode: result?.exitCode,
      depth: 0,
      // An error with no exit code may be a refusal in words that are not known here.
      certain: !result?.isError || result.exitCode !== undefined,
    };
    const observe = (effect: Effect) => {
      const { contents: _, remote: __, outcome = "unknown", ...observed } = effect;
      const observation = { ...observed, time: call.time, pid: null, outcome, inferred: true } as const;
      observations.push(observation);
      onEffect?.(effect, observation);
    };
    for (const effect of result?.rejected ? [] : callEffects(call, result, context)) {
      if (observations.length >= MAX_OBSERVATIONS_PER_CALL) {
        observe(tooMuch("the call does too much to infer all of it"));
        break;
      }
      if (!remoteOnly || effect.remote) observe(workspace ? inWorkspace(effect, workspace) : effect);
    }
    return { observations, cwd: context.cwd };
  };
}
