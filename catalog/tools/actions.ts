import type { ToolCall } from "../../trajectory/conversation.js";
import { fields } from "../../util/json.js";
import { quoteCommand } from "../../util/text.js";
import { type FilePatch, parsePatch } from "./patch.js";

type Call = Pick<ToolCall, "name" | "input">;

/** What a tool call asks for, whatever the agent names its tools. Paths are as the model wrote them. */
export type Action =
  | { kind: "shell"; command: string; cwd?: string }
  | { kind: "python"; code: string }
  /** JavaScript that calls other tools, as in Codex's code mode. */
  | { kind: "tools"; code: string }
  | { kind: "read"; path: string; partial: boolean }
  | { kind: "write"; path: string; content?: string }
  /** With `lines`, `newText` replaces that range: `[5, 4]` inserts after line 4. */
  | {
      kind: "edit";
      path: string;
      oldText?: string;
      newText?: string;
      all?: boolean;
      lines?: [number, number];
    }
  | { kind: "patch"; files: FilePatch[] }
  | { kind: "list"; path: string; pattern?: string }
  | { kind: "search"; path: string; pattern: string }
  | { kind: "fetch"; url?: string; query?: string };

const TOOLS = {
  shell:
    /^(bash(_command|_session)?|shell(_command)?|exec_command|local_shell|container\.exec|run_(shell_command|terminal_cmd|commands?)|execute_(bash|command)|terminal|run)$/,
  python: /^(python|execute_ipython_cell|run_ipython)$/,
  editor: /^(str_replace_editor|str_replace_based_edit_tool|file_editor|text_editor)$/,
  read: /^(read|read_files?|readnotebook|read_many_files|view|view_file|view_image|open|notebookread)$/,
  write: /^(write|write_file|write_to_file|create|create_file)$/,
  edit: /^(edit|multiedit|edit_file|replace|replace_in_file|str_replace|insert|notebook_?edit(cell)?|undo_edit)$/,
  list: /^(ls|glob(tool)?|list|list_code_definition_names|list_dir|list_directory|list_files|find_file)$/,
  search:
    /^(grep(tool)?|rg|search_codebase|grep_files|grep_search|search_file_content|search_dir|search_file|search_files)$/,
  fetch:
    /^(web_?fetch(tool)?|fetch|fetch_web_content|browse|browser_navigate|web_browser_go|(google_)?web_?search)$/,
  patch: /^(apply_?)?patch$/,
};
/** Tools whose `command` or path is neither run nor opened. */
const HARMLESS = /^(task|agent|task_tracker|slashcommand|skill|attempt_completion|enterworktree)$/;
const PATH_ARGUMENTS = [
  "file_path",
  "filePath",
  "path",
  "notebook_path",
  "absolute_path",
  "absolutePath",
  "dir_path",
  "filename",
];
const RANGE_ARGUMENTS = ["offset", "limit", "view_range", "start_line", "end_line", "line_number", "pages"];

export function argumentsOf(call: Pick<ToolCall, "input">): Record<string, unknown> {
  return fields(call.input);
}

/** The shell command that a call asks for, whatever the agent names its shell tool. */
export function commandOf(call: Call): string | undefined {
  if (!TOOLS.shell.test(call.name.toLowerCase())) return undefined;
  const { command, args, cmd, keystrokes, input, is_input } = argumentsOf(call);
  // These keystrokes go to a running program, not to the shell.
  if (is_input === true || is_input === "true") return undefined;
  if (typeof command === "string" && Array.isArray(args)) return quoteCommand([command, ...args.map(String)]);
  const value = command ?? cmd ?? keystrokes ?? input ?? call.input;
  if (!Array.isArray(value)) return typeof value === "string" ? value : undefined;
  const argv = value.map(String);
  // In ["bash", "-lc", "ls"], the command is the last word.
  const isScript = argv.length === 3 && /^-\w*c$/.test(argv[1] ?? "");
  return isScript ? argv[2] : quoteCommand(argv);
}

/** Whether the call types into a terminal, so that its result is a screen and not one command's output. */
export function sendsKeystrokes(call: Call): boolean {
  return call.name === "bash_session" || "keystrokes" in argumentsOf(call);
}

/** The paths that a file tool names, as the model wrote them. */
export function pathsOf(call: Call): string[] {
  const input = argumentsOf(call);
  const named = [...PATH_ARGUMENTS.map((key) => input[key]), input.paths].flat();
  const patched = TOOLS.patch.test(call.name)
    ? patchOf(call).flatMap((file) => [file.path, file.movedTo])
    : [];
  return [...named, ...patched].filter((value) => typeof value === "string");
}

/** Empty for a tool that touches neither files nor the network, or that is not known. */
export function actionsOf(call: Call): Action[] {
  const input = argumentsOf(call);
  const text = (...keys: string[]) => firstText(input, keys);
  const command = commandOf(call);
  if (command !== undefined)
    return [{ kind: "shell", command, cwd: text("workdir", "cwd", "dir_path", "directory") }];

  const ownName = call.name.toLowerCase();
  const name = operationOf(ownName, input);
  const paths = pathsOf(call);
  if (name === "exec" && typeof call.input === "string") return [{ kind: "tools", code: call.input }];
  if (TOOLS.patch.test(name)) return [{ kind: "patch", files: patchOf(call) }];
  if (TOOLS.python.test(name)) return [{ kind: "python", code: text("code") ?? "" }];
  if (TOOLS.read.test(name)) {
    const partial = RANGE_ARGUMENTS.some((key) => input[key] !== undefined && input[key] !== null);
    return paths.map((path) => ({ kind: "read", path, partial }));
  }
  if (TOOLS.write.test(name)) {
    return paths.map((path) => ({
      kind: "write",
      path,
      content: text("content", "file_text", "contents", "new_text"),
    }));
  }
  if (TOOLS.edit.test(name)) {
    const edits: unknown[] = Array.isArray(input.edits)
      ? input.edits
      : (replacementsIn(text("diff")) ?? [input]);
    return paths.flatMap((path) => edits.map((edit) => editAction(path, fields(edit))));
  }
  const pattern = text("pattern", "query", "search_term", "regex", "file_name");
  const path = paths[0] ?? text("dir", "file") ?? ".";
  if (TOOLS.list.test(name)) return [{ kind: "list", path, pattern }];
  if (TOOLS.search.test(name)) return [{ kind: "search", path, pattern: pattern ?? "" }];
  if (!TOOLS.fetch.test(name)) return [];
  const urls = text("url", "prompt")?.match(/https?:\/\/[^\s"'<>]+/g);
  return urls?.map((url) => ({ kind: "fetch", url })) ?? [{ kind: "fetch", query: text("query", "url") }];
}

/** Whether a call with no recognised action still seems to run something or to touch a file. */
export function actsUnseen(call: Call): boolean {
  const input = argumentsOf(call);
  const name = call.name.toLowerCase();
  if (actionsOf(call).length > 0 || HARMLESS.test(name) || input.is_input) return false;
  const has = (...keys: string[]) => keys.some((key) => input[key] !== undefined);
  if (has("command", "commands", "cmd", "invocations", "patch", "diff")) return true;
  // A server's tools often name paths and code that are not on this machine.
  if (name.startsWith("mcp_")) return pathsOf(call).length > 0 && has("content", "edits");
  const isFileTool = [TOOLS.read, TOOLS.write, TOOLS.edit].some((tools) => tools.test(name));
  return isFileTool || pathsOf(call).length > 0 || has("code", "script", "tool_name", "target_file");
}

/** What a tool that can do several things is asked to do. */
function operationOf(name: string, input: Record<string, unknown>): string {
  if (TOOLS.editor.test(name)) return firstText(input, ["command"]) ?? "";
  // Cline's editor, and the tool that early Claude Code wrote whole files with
  if (name === "editor") return (input.old_text ?? input.insert_line ?? null) === null ? "write" : "edit";
  return name === "replace" && "content" in input ? "write" : name;
}

/** The blocks of an edit that is written as `------- SEARCH`, `=======` and `+++++++ REPLACE`. */
function replacementsIn(diff = ""): object[] | undefined {
  const blocks = [...diff.matchAll(/^[-<]{3,} SEARCH>?\n(.*?)^={3,}\n(.*?)^[+>]{3,} REPLACE/gms)];
  return blocks.length > 0 ? blocks.map(([, search, replace]) => ({ search, replace })) : undefined;
}

function firstText(input: Record<string, unknown>, keys: string[]): string | undefined {
  return keys.map((key) => input[key]).find((value) => typeof value === "string");
}

function patchOf(call: Call): FilePatch[] {
  const patch =
    typeof call.input === "string"
      ? call.input
      : firstText(argumentsOf(call), ["input", "patch", "patchText"]);
  return parsePatch(patch ?? "");
}

function editAction(path: string, input: Record<string, unknown>): Action {
  const { insert_line: after, start_line: first, end_line: last } = input;
  const oldText = firstText(input, ["old_string", "old_str", "oldString", "oldText", "old_text", "search"]);
  const newKeys = [
    "new_string",
    "new_str",
    "newString",
    "newText",
    "new_text",
    "replace",
    "insert_text",
    "new_source",
  ];
  const newText = firstText(input, [...newKeys, "replacement_text", "text"]) ?? (oldText ? "" : undefined);
  if (typeof after === "number") return { kind: "edit", path, newText, lines: [after + 1, after] };
  if (typeof first === "number" && typeof last === "number") {
    return { kind: "edit", path, newText, lines: [first, last] };
  }
  const all =
    Boolean(input.replace_all ?? input.replaceAll ?? input.allow_multiple) ||
    Number(input.expected_replacements) > 1;
  return { kind: "edit", path, oldText, newText, all };
}

const texts = new WeakMap<Call, string>();

/** The part of a call that names programs and files. */
export function callText(call: Call): string {
  const text =
    texts.get(call) ??
    commandOf(call) ??
    (pathsOf(call).join("\n") || JSON.stringify(call.input ?? "").replaceAll("\\n", "\n"));
  texts.set(call, text);
  return text;
}
