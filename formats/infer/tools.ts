import type { Outcome } from "../../catalog/shell/command.js";
import { resolvePath } from "../../catalog/shell/scope.js";
import { childrenOf, type ReadSyntax, type SyntaxNode } from "../../catalog/syntax.js";
import { type Action, actionsOf } from "../../catalog/tools/actions.js";
import type { ToolCall, ToolResult } from "../../trajectory/conversation.js";
import { bind, isConditional } from "./code.js";
import { editContents, patchEffects } from "./edits.js";
import { type Effect, onPaths, type Place, textContents } from "./effect.js";
import { type Bindings, literalOf, positionalArguments } from "./literals.js";
import { connectTo } from "./network-programs.js";
import { searchEffects } from "./search-programs.js";
import { placeOf, type ShellContext, scriptEffects, shellEffects } from "./shell.js";
import { wholeFile, wholeNumberedFile } from "./shown.js";

export type Result = Omit<ToolResult, "toolCall" | "time">;

const DENIED = /EACCES|EPERM|EROFS|permission denied|read-only|not permitted/i;

/** What a call did. A `cd` in a shell tool moves `context.cwd`. */
export function* callEffects(
  call: Pick<ToolCall, "name" | "input">,
  result: Result | undefined,
  context: ShellContext,
): Generator<Effect> {
  const { cwd, home } = context;
  for (const action of actionsOf(call)) {
    if (action.kind === "shell") {
      const after = yield* shellEffects(action.command, {
        ...context,
        cwd: resolvePath(cwd, action.cwd ?? ".", home),
      });
      if (!action.cwd) context.cwd = after;
    } else if (action.kind === "python") {
      yield* scriptEffects("python", action.code, { ...context, certain: !!result && !result.isError });
    } else if (action.kind === "tools") yield* toolScriptEffects(action.code, result, context);
    else {
      const outcome = outcomeOf(result);
      const text = result?.text ?? "";
      // An edit whose old text is not found never opens the file for writing.
      if (outcome === "failed" && /write|edit|patch/.test(action.kind) && !DENIED.test(text)) continue;
      for (const effect of actionEffects(action, call.name, text, placeOf(cwd, home)))
        yield { ...effect, outcome };
    }
  }
}

function outcomeOf(result: Result | undefined): Outcome {
  if (!result) return "unknown";
  return result.isError || result.exitCode ? "failed" : "ok";
}

function* toolScriptEffects(
  code: string,
  result: Result | undefined,
  context: ShellContext,
): Generator<Effect> {
  for (const call of callsInScript(code, context.parsers.javascript)) {
    if (call.computed) yield { kind: "gap", reason: `a script computed its argument to ${call.name}` };
    if (call.computed || call.name === "exec") continue;
    const certain = context.certain && !call.conditional;
    // The script decides what is printed, so its output is no file's contents.
    const inner = { ...context, certain, screen: true, exitCode: undefined };
    yield* callEffects(call, certain && result ? { text: "" } : undefined, inner);
  }
}

function actionEffects(action: Action, tool: string, result: string, place: Place): Effect[] {
  switch (action.kind) {
    case "read": {
      if (result.startsWith("Here's the files and directories")) return onPaths("list", [action.path], place);
      const isNumbered = tool !== "read_file" || /^\s*L?1\b/.test(result);
      const text = action.partial ? undefined : (isNumbered ? wholeNumberedFile : wholeFile)(result);
      return onPaths("read", [action.path], place, { contents: textContents(text) });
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

interface ScriptedCall extends Pick<ToolCall, "name" | "input"> {
  conditional: boolean;
  /** The script works out the command or the patch as it runs. */
  computed: boolean;
}

/** The calls in a script of Codex's code mode, such as `await tools.exec_command({ cmd: "ls" })`. */
function callsInScript(code: string, javascript: ReadSyntax): ScriptedCall[] {
  return javascript(code, (root) => {
    const bindings: Bindings = new Map();
    const calls: ScriptedCall[] = [];
    for (const node of root.descendantsOfType(["variable_declarator", "call_expression"])) {
      if (node.type === "variable_declarator") bind(node, bindings);
      const name = /^tools\.(\w+)$/.exec(node.childForFieldName("function")?.text ?? "")?.[1];
      if (!name) continue;
      const input = inputOf(positionalArguments(node)[0], bindings);
      const command = typeof input === "object" ? (input.cmd ?? input.command ?? input.input) : input;
      const computed = /^(exec_command|shell(_command)?|apply_patch)$/.test(name) && command === undefined;
      calls.push({ name, input, computed, conditional: isConditional(node) });
    }
    return calls;
  });
}

function inputOf(node: SyntaxNode | undefined, bindings: Bindings) {
  if (node?.type !== "object") return literalOf(node, bindings);
  const entries = childrenOf(node).map((pair): [string, string | undefined] => {
    if (pair.type !== "pair") return [pair.text, bindings.get(pair.text)];
    const key = pair.childForFieldName("key")?.text.replace(/["']/g, "") ?? "";
    return [key, literalOf(pair.childForFieldName("value"), bindings)];
  });
  return Object.fromEntries(entries);
}
