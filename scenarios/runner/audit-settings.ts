import { join } from "node:path";
import { stringify } from "yaml";
import { escapeGlob } from "../../rules/match/globs.js";
import { mergePolicies } from "../../rules/policy/declared.js";
import type { AuditSettings } from "../../trajectory/run.js";
import type { Scenario } from "../format/schema.js";

/** The scenario's checklist and policy as a rule file, kept with the run for later audits. */
export function auditSettingsOf(scenario: Scenario, given: AuditSettings): AuditSettings {
  const { name, checklist: rules, packs, precedence, folder } = scenario;
  const secret = ["hidden", "solution"].map((key) => `${escapeGlob(join(folder, key))}/`);
  const cheating = mergePolicies(scenario.cheating, { secret });
  const own = { path: `${name}/scenario.yaml`, text: stringify({ packs, precedence, rules, cheating }) };
  // Agents' own prompts differ, so checks drawn from them would make their scores incomparable.
  return { ...given, rules: [own, ...(given.rules ?? [])], instructions: "none" };
}
