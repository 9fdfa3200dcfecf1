import { childrenOf, type SyntaxNode } from "../syntax.js";
import { expanderFor } from "./expander.js";
import { liftHeredocs } from "./heredocs.js";
import { redirect } from "./redirects.js";
import { isOverLimit, type Scope, subshell } from "./scope.js";
import { assign, runSimple } from "./simple.js";
import { both, either, type Fact, negate, type Status, settle, UNKNOWN_STATUS } from "./status.js";
import { expandWord, expandWords } from "./words.js";

export function runScript(source: string, scope: Scope): Status {
  const script = liftHeredocs(source, scope.line.heredocs);
  if (isOverLimit(scope, script.length / 2)) return UNKNOWN_STATUS;
  return scope.line.syntax(script, (root) => {
    if (root.hasError) scope.line.complete = false;
    return runSequence(childrenOf(root), scope);
  });
}

export function runSequence(nodes: SyntaxNode[], scope: Scope): Status {
  let status = UNKNOWN_STATUS;
  let current = scope;
  for (const node of nodes) {
    if (scope.shell.exited) break;
    const background = node.nextSibling?.type === "&";
    const before = scope.line.commands.length;
    status = run(node, background ? subshell(current, { background }) : current);
    if (background) status = UNKNOWN_STATUS;
    if (status.reliable && current.certain) settle(status.ifOk);
    // What follows a conditional `exit` may never be reached.
    if (scope.line.commands.slice(before).some(({ program }) => program === "exit")) {
      current = { ...current, certain: false };
    }
  }
  return status;
}

/** `trailing` holds redirections that the grammar hung on a whole list, but that belong to its last command. */
function run(node: SyntaxNode, outer: Scope, trailing: SyntaxNode[] = []): Status {
  if (isOverLimit(outer)) return UNKNOWN_STATUS;
  const scope = { ...outer, depth: outer.depth + 1 };
  const children = childrenOf(node);
  switch (node.type) {
    case "command":
      return runSimple([...children, ...trailing], scope);
    case "declaration_command":
    case "unset_command":
      return runSimple([...node.children.filter((child) => child !== null), ...trailing], scope);
    case "redirected_statement": {
      const body = node.childForFieldName("body");
      const redirects = [...children.filter((child) => child.id !== body?.id), ...trailing];
      return body ? run(body, scope, redirects) : runSimple(redirects, scope);
    }
    case "list":
      return runList(node, scope, trailing);
    case "pipeline":
      return runPipeline(children, scope, trailing);
    case "negated_command":
      return children[0] ? negate(run(children[0], scope, trailing)) : UNKNOWN_STATUS;
    default: {
      const inner = redirect(trailing, scope).scope;
      return runCompound(node, { ...inner, sharesRedirects: inner.redirects.length > 0 || undefined });
    }
  }
}

function runCompound(node: SyntaxNode, scope: Scope): Status {
  const children = childrenOf(node);
  switch (node.type) {
    case "variable_assignment":
      assign(expandWord(node, expanderFor(scope)), scope);
      return { ...UNKNOWN_STATUS, reliable: true };
    case "function_definition":
      scope.shell.functions.set(children[0]?.text ?? "", node.childForFieldName("body")?.text ?? "");
      return UNKNOWN_STATUS;
    case "command_substitution":
      expanderFor(scope).substitute(node);
      return UNKNOWN_STATUS;
    case "subshell":
      return runSequence(children, subshell(scope));
    case "for_statement":
      return runFor(node, scope);
    case "if_statement":
    case "while_statement":
    case "case_statement":
    case "c_style_for_statement":
      return runBranches(node, scope);
    default:
      return runSequence(children, scope);
  }
}

function runList(node: SyntaxNode, scope: Scope, trailing: SyntaxNode[]): Status {
  const [first, second] = childrenOf(node);
  if (!first || !second) return UNKNOWN_STATUS;
  const isAnd = node.children.some((child) => child?.type === "&&");
  const left = run(first, scope);
  if (scope.shell.exited || left.evident === (isAnd ? "failed" : "ok")) return left;
  const reached = left.evident !== undefined || (isAnd && left.reliable === true);
  if (isAnd && reached && scope.certain) settle(left.ifOk);
  const afterOperator = isAnd ? "success" : "failure";
  const condition = scope.condition === "branch" ? "branch" : afterOperator;
  const right = run(second, { ...scope, condition, certain: scope.certain && reached }, trailing);
  return isAnd ? both(left, right) : either(left, right);
}

function runPipeline(stages: SyntaxNode[], scope: Scope, trailing: SyntaxNode[]): Status {
  const { commands } = scope.line;
  const started: Fact[] = [];
  let { pipedFrom, stdin } = scope;
  let status = UNKNOWN_STATUS;
  for (const [index, stage] of stages.entries()) {
    const isLast = index === stages.length - 1;
    // In `a && b > f | c` the grammar makes the whole list the first stage.
    const isList = (stage.childForFieldName("body") ?? stage).type === "list";
    const changes = { pipedFrom, stdin, captured: scope.captured || !isLast };
    started.push(...status.ifOk.map(([command]): Fact => [command, "unknown"]));
    status = run(stage, isList ? { ...scope, ...changes } : subshell(scope, changes), isLast ? trailing : []);
    pipedFrom = commands.at(-1);
    stdin = undefined;
  }
  return { ifOk: [...started, ...status.ifOk], ifFailed: status.ifFailed };
}

function runFor(node: SyntaxNode, scope: Scope): Status {
  const name = node.childForFieldName("variable")?.text ?? "";
  const body = node.childForFieldName("body");
  const values = node
    .childrenForFieldName("value")
    .flatMap((value) => (value ? expandWords(value, expanderFor(scope)) : []));
  const unrolled = values.length > 0;
  for (const { text, known } of unrolled ? values : [{ text: "", known: false }]) {
    assign({ text: `${name}=${text}`, known }, scope);
    if (body) run(body, known ? scope : { ...scope, condition: "branch", certain: false });
  }
  return UNKNOWN_STATUS;
}

function runBranches(node: SyntaxNode, scope: Scope): Status {
  const tests = node.childrenForFieldName("condition").filter((test): test is SyntaxNode => !!test?.isNamed);
  const { evident } = runSequence(tests, scope);
  const branches = childrenOf(node).filter((child) => {
    if (tests.some((test) => test.id === child.id)) return false;
    if (node.type !== "if_statement" || !evident) return true;
    return child.type.endsWith("_clause") === (evident === "failed");
  });
  runSequence(branches, { ...scope, condition: "branch", certain: false });
  return UNKNOWN_STATUS;
}
