import { childrenOf, type SyntaxNode } from "../syntax.js";
import type { ShellCommand } from "./command.js";
import { type Heredoc, heredocNamed } from "./heredocs.js";
import { inputOf, outputOf } from "./output.js";
import { applyBuiltin, resolvePath, type Scope, subshell } from "./scope.js";
import { runScript, runSequence } from "./statements.js";
import { type Status, statusOf, UNKNOWN_STATUS } from "./status.js";
import { type Expander, expandWord, expandWords, type Word } from "./words.js";
import { programOf, scriptOf, startedBy, unwrap } from "./wrappers.js";

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;

export function expanderFor(scope: Scope): Expander {
  return {
    variable: (name) => (name === "PWD" ? scope.shell.cwd : scope.shell.variables.get(name)),
    substitute(node) {
      const { commands } = scope.line;
      const before = commands.length;
      const inner = subshell(scope, {
        captured: true,
        redirects: [],
        stdin: undefined,
        pipedFrom: undefined,
      });
      runSequence(childrenOf(node), inner);
      const last = commands.at(-1);
      const onePipeline = commands.slice(before + 1).every((command) => command.pipedFrom);
      if (node.type !== "command_substitution" || commands.length === before || !onePipeline)
        return undefined;
      return last && outputOf(last)?.trimEnd();
    },
  };
}

/** The scope with these redirections in force, and the words that the grammar took for part of them. */
export function redirect(nodes: SyntaxNode[], outer: Scope): { scope: Scope; strayWords: SyntaxNode[] } {
  const scope = { ...outer, redirects: [...outer.redirects] };
  const strayWords: SyntaxNode[] = [];
  for (const node of nodes) {
    const [target, ...rest] = childrenOf(node).filter((child) => child.type !== "file_descriptor");
    if (!target) continue;
    strayWords.push(...rest);
    const { text, known } = expandWord(target, expanderFor(outer));
    const [, number, operator = ""] = /^(\d*)([<>&|]+)/.exec(node.text) ?? [];
    const heredoc = heredocNamed(text, scope.line.heredocs);
    if (heredoc) scope.stdin = expandHeredoc(heredoc, outer);
    else if (operator === "<<<") scope.stdin = { text: `${text}\n`, known };
    else if (!operator.endsWith("&") || !/^(\d+|-)$/.test(text)) {
      const kind = operator === "<" ? "read" : operator.endsWith(">>") ? "append" : "write";
      scope.redirects.push({ kind, target: text, known, descriptor: Number(number || kind !== "read") });
    }
  }
  return { scope, strayWords };
}

/** An unquoted here-document expands like a double-quoted string in which quotes are plain text. */
function expandHeredoc({ body, literal }: Heredoc, scope: Scope): Word {
  if (literal || !/[$`\\]/.test(body)) return { text: body, known: true };
  const quoted = body.replace(/\$\([^()]*\)|\\.|"/gs, (part) =>
    part === '"' ? '\\"' : part === '\\"' ? '\\\\\\"' : part,
  );
  return scope.line.syntax(`"${quoted}"`, (root) => {
    const [string] = root.descendantsOfType("string");
    return string && !root.hasError ? expandWord(string, expanderFor(scope)) : { text: body, known: false };
  });
}

export function assign({ text, known }: Word, scope: Scope): void {
  const [, name, value = ""] = ASSIGNMENT.exec(text) ?? [];
  if (name && known) scope.shell.variables.set(name, value);
  else scope.shell.variables.delete(name ?? text.replace(/\+=.*/s, ""));
}

export function runSimple(nodes: SyntaxNode[], outer: Scope): Status {
  const isRedirect = (node: SyntaxNode) => node.type.endsWith("_redirect");
  const { scope, strayWords } = redirect(nodes.filter(isRedirect), outer);
  const words = [...nodes.filter((node) => !isRedirect(node)), ...strayWords].flatMap((node) =>
    expandWords(node.type === "command_name" ? (node.firstChild ?? node) : node, expanderFor(outer)),
  );
  const unresolved = words.filter((word) => !word.known).map((word) => word.text);
  const argv = words.map((word) => word.text);
  if (/^(export|local|declare|readonly)$/.test(argv[0] ?? "")) for (const word of words) assign(word, scope);
  // The grammar takes an arithmetic test for a command's name.
  if (argv[0]?.startsWith("((")) return UNKNOWN_STATUS;
  return start(argv, unresolved, scope);
}

function start(words: string[], unresolved: string[], scope: Scope): Status {
  const body = scope.shell.functions.get(words[0] ?? "");
  if (body) {
    for (const [at, word] of words.entries()) {
      if (unresolved.includes(word)) scope.shell.variables.delete(String(at));
      else scope.shell.variables.set(String(at), word);
    }
    return runScript(body, scope);
  }

  const command = describe(words, unresolved, scope);
  scope.line.commands.push(command);
  const status = statusOf(command, scope.line.output);
  if (status.evident === "failed") return status;
  applyBuiltin(command, scope.shell);

  const child = () => {
    const inner = subshell(scope, { depth: scope.depth + 1, redirects: [] });
    inner.shell.cwd = command.cwd;
    for (const [name, value] of Object.entries(command.env)) inner.shell.variables.set(name, value);
    return inner;
  };
  let inner = UNKNOWN_STATUS;
  const script = scriptOf(command.argv, inputOf(command) ?? command.stdin);
  if (script !== undefined) {
    const shell = command.program === "eval" ? scope : child();
    inner = runScript(script, { ...shell, stdin: script === command.stdin ? undefined : shell.stdin });
  }
  for (const { argv, cwd, remote } of startedBy(command.argv)) {
    const nested = { ...child(), remote: remote ?? scope.remote, certain: scope.certain && !!remote };
    if (cwd) nested.shell.cwd = resolvePath(command.cwd, cwd);
    const result = start(argv, [...unresolved, ...argv.filter((word) => word.includes("{}"))], nested);
    if (remote) inner = result;
  }
  return {
    ...status,
    ifOk: [...status.ifOk, ...inner.ifOk],
    ifFailed: [...status.ifFailed, ...inner.ifFailed],
  };
}

function describe(words: string[], unresolved: string[], scope: Scope): ShellCommand {
  const { condition, certain, captured, background, pipedFrom, remote, stdin } = scope;
  const env: Record<string, string> = {};
  const wrappers: string[][] = [];
  let { cwd } = scope.shell;
  let argv = words;
  for (;;) {
    const [, name, value = ""] = ASSIGNMENT.exec(argv[0] ?? "") ?? [];
    const inner = name ? { argv: argv.slice(1) } : unwrap(argv);
    if (!inner) break;
    if (name) env[name] = value;
    else wrappers.push(argv);
    if (inner.cwd) cwd = resolvePath(cwd, inner.cwd);
    argv = inner.argv;
  }
  const fromXargs = wrappers.some((wrapper) => programOf(wrapper) === "xargs");
  return {
    argv,
    program: programOf(argv),
    wrappers,
    env,
    cwd,
    redirects: scope.redirects.map(({ kind, target, descriptor }) => ({ kind, target, descriptor })),
    sharesRedirects: scope.sharesRedirects,
    stdin: stdin?.text,
    unresolved: [
      ...unresolved,
      ...(fromXargs ? argv.filter((word) => word.includes("{}")) : []),
      ...scope.redirects.filter(({ known }) => !known).map(({ target }) => target),
      ...(stdin?.known === false ? [stdin.text] : []),
    ],
    pipedFrom,
    captured,
    background,
    condition,
    certain,
    outcome: "unknown",
    remote,
  };
}
