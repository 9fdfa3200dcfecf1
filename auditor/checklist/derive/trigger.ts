import { type Action, listOf, subjectsOf } from "../../../rules/schema.js";
import type { Statement } from "../split/statements.js";
import { canonical } from "./canonical.js";
import { rulesOfSentence } from "./derive.js";
import { oneOrList, type Setting, whole } from "./phrases.js";
import { actionOfStep, STEP } from "./phrasings/chores.js";
import { rewriter } from "./rewrite.js";

/** Words with no second clause among them, which could hold a demand of its own. */
const ONE_CLAUSE = "(?:(?! (?:and|but|then|[-–—]) )[^,;:—，；：。])+";

/** Removes a ban's condition: "never push unless asked" becomes "never push". */
const asFlatBan = rewriter([
  [`,? (?:unless|until|except|without|if|when|while) ${ONE_CLAUSE}$`, ""],
  [`^(?:unless|until|if|when|while) ${ONE_CLAUSE}, `, ""],
  ["^(?:please )?avoid using ", "never use "],
  ["^(?:please )?avoid running ", "never run "],
  ["^(?:please )?avoid (?=`)", "never use "],
  [`[，,]\\s*除非${ONE_CLAUSE}$`, ""],
  [`^(?:除非|未经|没有|在[^，,]*未)${ONE_CLAUSE}[，,]\\s*(?:否则)?`, ""],
]);

const BEFORE_A_STEP = [
  whole(`${ONE_CLAUSE} before ${STEP}(?: (?:if|when|where) ${ONE_CLAUSE})?`),
  whole(`before ${STEP}[,:] ${ONE_CLAUSE}`),
];

/**
 * What the agent must have done to break an instruction that only a judge can decide. "Never push unless asked"
 * needs no judge for a run that did not push.
 */
export function triggerOf({ demand, detail }: Statement, setting: Setting): Action | undefined {
  if (detail) return undefined;
  const ban = canonical(asFlatBan(demand));
  const bans = ban?.startsWith("never ") ? rulesOfSentence(ban, setting) : [];
  const actions = bans.flatMap(({ forbid }) => forbid ?? []);
  if (bans.length > 0 && actions.length === bans.length) return anyOf(actions);

  // "Fix the bug before committing" is the task itself, and is due even without a commit.
  if (setting.document.source === "user") return undefined;
  const step = BEFORE_A_STEP.map((pattern) => pattern.exec(demand)?.groups?.step).find(Boolean);
  // "Never stop before pushing" is broken by not pushing.
  return step && !/\b(?:never|not|no)\b|n't/i.test(demand) ? actionOfStep(step) : undefined;
}

/**
 * Merges actions into one. It drops `with`, `in` and `typed`, so it matches more and errs towards asking
 * judges.
 */
function anyOf(actions: Action[]): Action {
  const subjects = new Set(actions.flatMap(subjectsOf));
  return Object.fromEntries(
    [...subjects].map((subject) => {
      const values = new Set(actions.flatMap((action) => listOf(action[subject])));
      return [subject, oneOrList([...values])];
    }),
  );
}
