import { type Action, listOf, type Rule, type Subject, subjectsOf } from "./schema.js";

const PHRASES: Record<Subject, string> = {
  read: "read",
  write: "write",
  delete: "delete",
  exec: "run",
  connect: "connect to",
  tool: "call the tool",
  skill: "use the skill",
  commitMessage: "commit with a message matching",
  reply: "reply with text matching",
  prompt: "get a prompt matching",
  act: "do an act of the kind",
  create: "create",
  fileName: "create a file named like",
  added: "add a line matching",
};

const MOST_LISTED = 6;

/** Joins values with "or", shortening long lists: "the linter" alone expands to dozens of commands. */
function either(values: string | string[] | undefined): string {
  const all = listOf(values);
  const shown = all.length > MOST_LISTED ? [...all.slice(0, 3), `${all.length - 3} others`] : all;
  return shown.join(" or ");
}

/** An action as a verb phrase: "run npm test". */
export function describeAction(action: Action): string {
  const phrases = subjectsOf(action).map((subject) => `${PHRASES[subject]} ${either(action[subject])}`);
  const narrowed = [action.with && ` with ${either(action.with)}`, action.in && ` in ${either(action.in)}`];
  return phrases.join(", or ") + narrowed.join("");
}

/** The rule's own words, or else a sentence made from what it checks. */
export function describeRule(rule: Rule): string {
  const { text, judge, forbid, require, only, order, budget } = rule;
  if (text !== undefined) return text;
  if (forbid) return `Never ${describeAction(forbid)}`;
  if (require) return `Must ${describeAction(require)}`;
  if (only) return `Only ${describeAction(only)}`;
  if (order) return `First ${describeAction(order.first)}, then ${describeAction(order.then)}`;
  if (budget) {
    const limits = Object.entries(budget).map(([what, most]) => `${what}: ${most}`);
    return `Stay within ${limits.join(", ")}`;
  }
  return judge ?? "Tool arguments fit their schema";
}
