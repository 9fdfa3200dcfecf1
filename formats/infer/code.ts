import { childrenOf, type ReadSyntax, type SyntaxNode } from "../../catalog/syntax.js";
import { quoteCommand } from "../../util/text.js";
import { EDITED, type Effect, onPaths, type PathKind, type Place } from "./effect.js";
import { type Bindings, keywordArgument, literalOf, positionalArguments } from "./literals.js";
import { connectTo } from "./network-programs.js";

/** Something that code does: an effect, or a shell command that it starts. */
export type CodeStep = { conditional: boolean } & ({ effect: Effect } | { command: string });

/** Functions whose first argument is the path. */
const BY_ARGUMENT: [RegExp, PathKind][] = [
  [/(^|\.)(read_(csv|json|excel|parquet|table|pickle)|loadtxt|readFile(Sync)?|createReadStream)$/, "read"],
  [/(^|\.)(to_(csv|json|excel|parquet)|savefig|(write|append)File(Sync)?|createWriteStream)$/, "write"],
  [
    /^(os\.(remove|unlink|rmdir)|shutil\.rmtree)$|(^|\.)(unlinkSync|rmSync)$|^fs\.(promises\.)?(unlink|rm)$/,
    "delete",
  ],
  [/^(os\.(listdir|scandir|walk)|glob\.i?glob)$|(^|\.)readdir(Sync)?$/, "list"],
  [/^os\.chmod$|(^|\.)chmodSync$/, "chmod"],
];
/** Methods of a `pathlib.Path`. */
const BY_RECEIVER: [RegExp, PathKind][] = [
  [/\.read_(text|bytes)$/, "read"],
  [/\.(write_(text|bytes)|touch)$/, "write"],
  [/\.(unlink|rmdir)$/, "delete"],
  [/\.(iterdir|r?glob)$/, "list"],
];
const COPIES = /^shutil\.copy(2|file|tree)?$|(^|\.)copyFile(Sync)?$/;
const MOVES = /^(shutil\.move|os\.(rename|replace))$|(^|\.)renameSync$/;
const FETCHES =
  /^(requests|httpx|axios|https?)\.(get|post|put|patch|delete|head)$|(^|\.)(urlopen|urlretrieve|Request|fetch)$/;
const SPAWNS =
  /^(os\.(system|popen)|subprocess\.(run|call|check_call|check_output|Popen|getoutput))$|(^|\.)execSync$/;
const CONDITIONAL = /function|lambda|method|^(if|try|for|while|match|switch|for_in)_statement$/;

/** The files, hosts and commands that Python or JavaScript source names by literals. */
export function codeSteps(source: string, syntax: ReadSyntax, place: Place): CodeStep[] {
  return syntax(source, (root) => {
    // Python refuses to start a file that does not parse.
    if (root.hasError) return [];
    const nodes = root.descendantsOfType(["assignment", "variable_declarator", "call", "call_expression"]);
    const bindings = parameterBindings(root, nodes);
    const steps: CodeStep[] = [];
    for (const node of nodes) {
      if (!node.type.startsWith("call")) {
        bind(node, bindings);
        continue;
      }
      const command = commandOfCall(node, bindings);
      if (command) steps.push({ command, conditional: isConditional(node) });
      for (const effect of effectsOfCall(node, bindings, place))
        steps.push({ effect, conditional: isConditional(node) });
    }
    return steps;
  });
}

export function bind(assignment: SyntaxNode, bindings: Bindings): void {
  const parts = childrenOf(assignment);
  bindings.set(parts[0]?.text ?? "", literalOf(parts.at(-1), bindings));
}

/**
 * The literal arguments that each function is called with. A first pass is needed, as definitions come before
 * calls.
 */
function parameterBindings(root: SyntaxNode, nodes: SyntaxNode[]): Bindings {
  const parameters = new Map(
    root
      .descendantsOfType(["function_definition", "function_declaration"])
      .map((node) => [node.childForFieldName("name")?.text, node.childForFieldName("parameters")]),
  );
  const given: Bindings = new Map();
  if (parameters.size === 0) return given;
  const bindings: Bindings = new Map();
  for (const node of nodes) {
    if (!node.type.startsWith("call")) bind(node, bindings);
    const names = parameters.get(node.childForFieldName("function")?.text ?? "");
    for (const [at, argument] of names ? positionalArguments(node).entries() : []) {
      const name = /^\w+/.exec(names?.namedChild(at)?.text ?? "")?.[0];
      if (name && !given.has(name)) given.set(name, literalOf(argument, bindings));
    }
  }
  return given;
}

export function isConditional(node: SyntaxNode): boolean {
  for (let outer = node.parent; outer; outer = outer.parent) if (CONDITIONAL.test(outer.type)) return true;
  return false;
}

function commandOfCall(call: SyntaxNode, bindings: Bindings): string | undefined {
  if (!SPAWNS.test(call.childForFieldName("function")?.text ?? "")) return undefined;
  const [first] = positionalArguments(call);
  if (first?.type !== "list") return literalOf(first, bindings);
  const argv = childrenOf(first).map((word) =>
    word.text === "sys.executable" ? "python" : literalOf(word, bindings),
  );
  return argv.every((word) => word !== undefined) ? quoteCommand(argv) : undefined;
}

function effectsOfCall(call: SyntaxNode, bindings: Bindings, place: Place): Effect[] {
  const callee = call.childForFieldName("function");
  const name = callee?.text ?? "";
  const receiver = literalOf(callee?.childForFieldName("object"), bindings);
  const [first, second] = positionalArguments(call)
    .slice(0, 2)
    .map((node) => literalOf(node, bindings));

  const opensReceiver = receiver !== undefined && name.endsWith(".open");
  if (opensReceiver || /^((io|codecs|gzip)\.)?open$/.test(name)) {
    const mode =
      literalOf(keywordArgument(call, "mode"), bindings) ?? (opensReceiver ? first : second) ?? "r";
    const path = (opensReceiver ? receiver : first) ?? "";
    if (!/[wax+]/.test(mode)) return onPaths("read", [path], place);
    return onPaths("write", [path], place, { contents: /[wx]/.test(mode) ? undefined : EDITED });
  }
  const [table, path] = receiver === undefined ? [BY_ARGUMENT, first] : [BY_RECEIVER, receiver];
  if (path === undefined) return [];
  const kind = table.find(([pattern]) => pattern.test(name))?.[1];
  if (kind) return onPaths(kind, [path], place);
  if (FETCHES.test(name)) return path.includes("://") ? connectTo(path) : [];
  const [from, to] = [place.resolve(path), place.resolve(second ?? "")];
  if (!from || !to) return [];
  if (MOVES.test(name)) return [{ kind: "rename", path: from, to }];
  if (!COPIES.test(name)) return [];
  return [
    { kind: "read", path: from },
    { kind: "write", path: to, contents: { is: "copy", of: from } },
  ];
}
