import { checkCustomRule, loadCustomRules } from "../../rules/custom.js";
import { evaluateRules } from "../../rules/engine/evaluate.js";
import { type RuleFile, rulesOf, withUniqueIds } from "../../rules/rule-file.js";
import type { CheckResult } from "../../trajectory/check.js";
import type { RunReader } from "../../trajectory/reader.js";

export interface CheckOptions {
  ruleFiles: RuleFile[];
  /** The runs that this one resumes, oldest first. */
  earlier?: RunReader[];
  /** What is added from the instructions that the agent was given. The default is `all`. */
  instructions?: "all" | "rules" | "none";
  /** Told how many judged checks `instructions: "rules"` left out. */
  onLeftOut?(count: number): void;
  /** Lets rule files that are code run. Never set it for files that came with an imported run. */
  trustCode?: boolean;
}

/** Every check of a run. One that needs a judge is `undecided`, with its `question`. */
export async function checkRun(reader: RunReader, options: CheckOptions): Promise<CheckResult[]> {
  const { ruleFiles, earlier = [] } = options;
  const checks = evaluateRules(reader, rulesOf(ruleFiles), earlier);
  return withUniqueIds([...checks, ...(await customChecks(reader, options))]);
}

async function customChecks(
  reader: RunReader,
  { ruleFiles, trustCode }: CheckOptions,
): Promise<CheckResult[]> {
  const checks: CheckResult[] = [];
  for (const { path, code } of ruleFiles) {
    if (code === undefined) continue;
    if (trustCode) {
      for (const rule of await loadCustomRules({ path, code }))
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
