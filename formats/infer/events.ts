import { type Action, actionsOf, argumentsOf } from "../../trajectory/actions.js";
import type { ToolCall, ToolResult } from "../../trajectory/conversation.js";
import type { Observation } from "../../trajectory/event.js";
import { loadShellParser } from "../../trajectory/shell/parse.js";
import { resolvePath } from "../../trajectory/shell/scope.js";
import { loadSyntax } from "../../trajectory/syntax.js";
import { editContents, patchEffects } from "./edits.js";
import { type Effect, onPaths, textContents } from "./effect.js";
import { searchEffects } from "./file-programs.js";
import { connectTo } from "./network-programs.js";
import { type KnownFiles, placeOf, type ShellContext, scriptEffects, shellEffects } from "./shell.js";
import { printedText, wholeFile, wholeNumberedFile } from "./shown.js";

export interface InferOptions {
  cwd: string;
  home?: string;
  /** Keep only what ran in a container or on another host, where a tracer cannot follow. */
  remoteOnly?: boolean;
  files?: KnownFiles;
  /** Called for each observation before the next is worked out. */
  onEffect?(effect: Effect, observation: Observation): void;
}

/** `cwd` is the shell's folder after the call, for agents whose shell lives on. */
export type Infer = (
  call: Pick<ToolCall, "name" | "input" | "time">,
  result: Omit<ToolResult, "toolCall" | "time"> | undefined,
  options: InferOptions,
) => { observations: Observation[]; cwd: string };

const DENIED = /EACCES|EPERM|EROFS|permission denied|read-only|not permitted/i;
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
  return (call, result, { cwd, home, files, remoteOnly, onEffect }) => {
    const observations: Observation[] = [];
    const input = argumentsOf(call);
    const screen = "keystrokes" in input || call.name === "bash_session";
    const context: ShellContext = {
      parsers: { shell, python, javascript },
      cwd,
      home,
      files,
      screen,
      output: result && printedText(result.text),
      exitCode: result?.exitCode,
      depth: 0,
      // An error with no exit code may be a refusal in words that are not known here.
      certain: !result?.isError || result.exitCode !== undefined,
    };
    function* effects(): Generator<Effect> {
      for (const action of result?.rejected ? [] : actionsOf(call)) {
        if (action.kind === "shell") {
          const folder = resolvePath(cwd, action.cwd ?? ".", home);
          const after = yield* shellEffects(action.command, { ...context, cwd: folder });
          if (!action.cwd) context.cwd = after;
        } else if (action.kind === "python") {
          yield* scriptEffects("python", action.code, { ...context, certain: !!result && !result.isError });
        } else {
          const outcome = !result ? "unknown" : result.isError || result.exitCode ? "failed" : "ok";
          const text = result?.text ?? "";
          // An edit whose old text is not found never opens the file for writing.
          if (outcome === "failed" && /write|edit|patch/.test(action.kind) && !DENIED.test(text)) continue;
          for (const effect of toolEffects(action, call.name, text, context)) yield { ...effect, outcome };
        }
      }
    }
    const observe = (effect: Effect) => {
      const { contents: _, remote: __, outcome = "unknown", ...observed } = effect;
      const observation = { ...observed, time: call.time, pid: null, outcome, inferred: true } as const;
      observations.push(observation);
      onEffect?.(effect, observation);
    };
    for (const effect of effects()) {
      if (observations.length >= MAX_OBSERVATIONS_PER_CALL) {
        observe({ kind: "gap", reason: "the call does too much to infer all of it" });
        break;
      }
      if (!remoteOnly || effect.remote) observe(effect);
    }
    return { observations, cwd: context.cwd };
  };
}

function toolEffects(action: Action, tool: string, result: string, { cwd, home }: ShellContext): Effect[] {
  const place = placeOf(cwd, home);
  switch (action.kind) {
    case "read": {
      if (/^Here's the files and directories/.test(result)) return onPaths("list", [action.path], place);
      const text =
        wholeNumberedFile(result) ??
        (tool === "read_file" && !/^\s*L?1\b/.test(result) ? wholeFile(result) : undefined);
      return onPaths("read", [action.path], place, {
        contents: action.partial ? undefined : textContents(text),
      });
    }
    case "write": {
      const created = /^(File created successfully|Successfully created)/.test(result) || undefined;
      return onPaths("write", [action.path], place, { created, contents: textContents(action.content) });
    }
    case "edit":
      return onPaths("write", [action.path], place, { contents: editContents(action) });
    case "patch":
      return patchEffects(action.files, place);
    case "list":
      return onPaths("list", [action.path], place);
    case "search":
      return searchEffects(action.path, result, place);
    case "fetch":
      if (action.url) return connectTo(action.url);
      return [
        { kind: "connect", address: "web search", port: null, protocol: "provider", query: action.query },
      ];
    default:
      return [];
  }
}
