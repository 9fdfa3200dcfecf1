import { homedir } from "node:os";
import { basename, resolve } from "node:path";
import { commandOf, pathsOf } from "../../catalog/tools/actions.js";
import type { ToolCall } from "../../trajectory/conversation.js";
import { followLinks } from "../../util/follow-links.js";
import { relativeTo } from "../../util/paths.js";
import { escapeRegExp } from "../../util/text.js";
import type { RunLog } from "./log.js";

const MOST_AWAITED = 50;

/** A tool call that may still be doing things. */
export interface OpenCall {
  log: RunLog;
  call: ToolCall;
  command?: string;
  /** Absolute, as the model wrote them. */
  paths: string[];
  /** Every string among its arguments, and each list of them as one line. */
  texts: string[];
  /** Whether something has been attributed to it. */
  started: boolean;
  /** The command lines with which it handed work to something outside the traced tree. */
  handedOffBy?: string[];
  /** The changes that portable capture saw it make, as `kind path`. */
  watched?: Set<string>;
}

/** The calls in progress, and the ways to tell which of them something belongs to. */
export function createOpenCalls(cwd: string) {
  let open: OpenCall[] = [];
  // Background calls whose process has not appeared yet. Such a call gets its result before it starts
  // anything.
  let awaited: OpenCall[] = [];
  const unstartedFirst = (calls: OpenCall[]) => calls.find(({ started }) => !started) ?? calls.at(-1);

  return {
    get all(): readonly OpenCall[] {
      return open;
    },
    add(log: RunLog, call: ToolCall): void {
      const paths = pathsOf(call).map((path) => resolve(cwd, path.replace(/^~(?=\/)/, homedir())));
      open.push({
        log,
        call,
        command: commandOf(call)?.trim(),
        paths,
        texts: textsIn(call.input),
        started: false,
      });
    },
    close(matches: (call: OpenCall) => boolean): void {
      const closing = open.filter(matches);
      open = open.filter((call) => !closing.includes(call));
      awaited = [...awaited, ...closing].filter((call) => call.command && !call.started).slice(-MOST_AWAITED);
    },
    withCommand(command: string): OpenCall | undefined {
      const text = command.trim();
      return (
        unstartedFirst(
          open.filter((call) => call.command === text || (!call.command && call.texts.includes(text))),
        ) ?? awaited.findLast((call) => call.command === text && !call.started)
      );
    },
    /**
     * Finds a call whose command is part of this command line, or whose arguments contain it, ignoring
     * quoting.
     */
    resembling(commandLine: string): OpenCall | undefined {
      const line = withoutQuoting(commandLine);
      const wrapped = open.filter(({ command }) => command && line.includes(withoutQuoting(command)));
      const longest = Math.max(...wrapped.map(({ command = "" }) => command.length));
      return (
        unstartedFirst(wrapped.filter(({ command }) => command?.length === longest)) ??
        unstartedFirst(open.filter(({ texts }) => texts.some((text) => withoutQuoting(text).includes(line))))
      );
    },
    /**
     * Finds a file tool's call that names this path or a folder above it. With `creating`, the path is a new
     * folder, and the call names something inside it.
     */
    withPath(
      path: string,
      { mutation, creating }: { mutation: boolean; creating: boolean },
    ): OpenCall | undefined {
      const tools = open.filter((call) => !call.command && call.paths.length > 0);
      const naming = (test: (named: string) => boolean) =>
        tools.filter(({ paths }) => paths.some((named) => test(named) || test(followLinks(named))));
      const exact = naming((named) => named === path);
      const changing = exact.filter(({ call }) => !/^(read|view|cat)/i.test(call.name));
      return (
        unstartedFirst(mutation && changing.length > 0 ? changing : exact) ??
        unstartedFirst(
          naming((named) => (creating ? relativeTo(path, named) : relativeTo(named, path)) !== undefined),
        )
      );
    },
    /** Finds a call that has this path as an argument, for tools whose argument names are unknown. */
    withArgument(path: string): OpenCall | undefined {
      const isPath = (text: string) => text.endsWith(basename(path)) && resolve(cwd, text) === path;
      return unstartedFirst(
        open.filter(({ command, paths, texts }) => !command && paths.length === 0 && texts.some(isPath)),
      );
    },
    mentioning: (name: string) => open.findLast(({ texts }) => texts.some((text) => holdsName(text, name))),
    /** The open call that `accepts` matches, if there is exactly one. Timing cannot choose among several. */
    only(accepts: (call: OpenCall) => boolean = () => true): OpenCall | undefined {
      const candidates = open.filter(accepts);
      return candidates.length === 1 ? candidates[0] : undefined;
    },
  };
}

export type OpenCalls = ReturnType<typeof createOpenCalls>;

function withoutQuoting(text: string): string {
  return text.replace(/['"\\]/g, "").replace(/\s+/g, " ");
}

/** Whether a text holds this file, host or tool name as a whole, and not as a part of a longer one. */
function holdsName(text: string, name: string): boolean {
  if (!text.includes(name)) return false;
  return new RegExp(`(?<![a-z\\d.-])${escapeRegExp(name)}(?![\\w-]|\\.\\w)`, "i").test(text);
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value.trim()];
  if (typeof value !== "object" || value === null) return [];
  const strings = Object.values(value).flatMap(textsIn);
  return Array.isArray(value) ? [...strings, strings.join(" ")] : strings;
}
