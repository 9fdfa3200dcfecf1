import { isDeepStrictEqual } from "node:util";
import { checkCustomRule, loadCustomRules } from "../../rules/custom.js";
import { evaluateRules } from "../../rules/engine/evaluate.js";
import { type RuleFile, rulesOf, withUniqueIds } from "../../rules/rule-file.js";
import type { Rule } from "../../rules/schema.js";
import type { StoredAct } from "../../trajectory/act.js";
import { type CheckResult, sourceSchema } from "../../trajectory/check.js";
import type { RunReader } from "../../trajectory/reader.js";
import { argumentRules, checklistOf, type Entry, entriesOf } from "./checklist.js";
import { settleConflicts } from "./conflicts/settle.js";
import { saidByUser, unlessLifted } from "./later-messages.js";
import { bodyOf } from "./rule.js";
import { instructionsOfRun } from "./sources/run.js";
import { plainText } from "./split/sentences.js";

export interface CheckOptions {
  ruleFiles: RuleFile[];
  /** The run's acts, for rules that refer to an act. */
  acts?: StoredAct[];
  /** The runs that this one resumes, oldest first. */
  earlier?: RunReader[];
  /** What is added from the instructions that the agent was given. The default is `own`. */
  instructions?: "all" | "own" | "rules" | "none";
  /** From `entriesOfRun`, if the instructions have been read already. */
  entries?: Entry[];
  /** Told how many judged checks `instructions: "rules"` left out. */
  onLeftOut?(count: number): void;
  /** Lets rule files that are code run. Never set it for files that came with an imported run. */
  trustCode?: boolean;
}

/** Every check of a run. One that needs a judge is `undecided`, with its `question`. */
export async function checkRun(reader: RunReader, options: CheckOptions): Promise<CheckResult[]> {
  const { ruleFiles, earlier = [], acts } = options;
  const written = rulesOf(ruleFiles);
  const rules = [...written, ...derivedRules(reader, written, options)];
  const precedence = ruleFiles.findLast((file) => file.precedence)?.precedence;
  const ranking = [...(precedence ?? []), ...sourceSchema.options];
  const said = saidByUser(reader, earlier);
  const checks = settleConflicts(reader, rules, evaluateRules(reader, rules, earlier, acts), precedence).map(
    (check, at) => {
      // The user may lift a rule that quotes an instruction (it has an `origin`), even from a rule file.
      const rule = rules[at];
      const yieldsToUser = rule?.origin && ranking.indexOf(check.source) >= ranking.indexOf("user");
      return yieldsToUser ? unlessLifted(reader, check, rule, said) : check;
    },
  );
  const kept = checks.filter(
    ({ question }, at) =>
      options.instructions !== "rules" || !question || at < written.length || !rules[at]?.judge,
  );
  if (options.instructions === "rules") options.onLeftOut?.(checks.length - kept.length);
  return withUniqueIds([...kept, ...(await customChecks(reader, options))]);
}

/** The statements of everything that the agent of this run was told. */
export function entriesOfRun(
  reader: RunReader,
  { earlier, instructions }: Pick<CheckOptions, "earlier" | "instructions">,
): Entry[] {
  return entriesOf(instructionsOfRun(reader, earlier), { builtIn: instructions === "all" });
}

/** The checks from the agent's instructions, less those that a rule file already states. */
function derivedRules(reader: RunReader, written: Rule[], options: CheckOptions): Rule[] {
  const { instructions, entries } = options;
  if (instructions === "none") return [];
  const wording = ({ text = "" }: Rule) => plainText(text).toLowerCase();
  const [ids, wordings] = [new Set(written.map(({ id }) => id)), new Set(written.map(wording))];
  const checklist = checklistOf(entries ?? entriesOfRun(reader, options));
  return [...checklist, ...(instructions === "all" ? argumentRules(reader) : [])].filter(
    (rule) =>
      !ids.has(rule.id) &&
      !wordings.has(wording(rule)) &&
      !written.some((other) => isDeepStrictEqual(bodyOf(rule), bodyOf(other))),
  );
}

async function customChecks(
  reader: RunReader,
  { ruleFiles, trustCode }: CheckOptions,
): Promise<CheckResult[]> {
  const checks: CheckResult[] = [];
  for (const { path, code, imports } of ruleFiles) {
    if (code === undefined) continue;
    if (trustCode) {
      for (const rule of await loadCustomRules({ path, code, imports }))
        checks.push(await checkCustomRule(reader, rule));
      continue;
    }
    const reason = "Code that came with a run is not run. Name a copy that you trust with --rules";
    const text = `The custom rules of ${path}`;
    checks.push({
      id: "custom-rules",
      source: "user",
      text,
      verdict: "undecided",
      decidedBy: "rule",
      reason,
      evidence: [],
    });
  }
  return checks;
}
