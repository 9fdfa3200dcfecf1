import { expect } from "vitest";
import { evaluateRules } from "../rules/engine/evaluate.js";
import { parseRuleFile } from "../rules/rule-file.js";
import { sampleReader } from "./runs.js";

export const exec = (line: string, fields = {}) => ({ kind: "exec", argv: line.split(" "), ...fields });

/** A turn in which the agent types one command and it starts. */
export const ran = (line: string) => ({ command: line, events: [exec(line)] });

/** Checks one rule, written as the inside of a YAML mapping, against a sketched run. */
export function check(rule: string, sketch: Parameters<typeof sampleReader>[0], earlier = []) {
  const reader = sampleReader(sketch);
  const { rules } = parseRuleFile({ path: "rules.yaml", text: `rules:\n  - { id: rule, ${rule} }` });
  const [result] = evaluateRules(reader, rules, earlier.map(sampleReader));
  const isReal = (id) =>
    reader.event(id) ?? reader.call(id) ?? reader.messages().some((said) => said.id === id);
  expect(result.evidence.filter((id) => !isReal(id))).toEqual([]);
  if (result.verdict === "fail") expect(result.evidence).not.toEqual([]);
  return result;
}

/** The verdict of one rule on a single turn with these events. */
export const verdictOn = (rule: string, events: object[], sketch = {}) =>
  check(rule, { ...sketch, turns: [{ command: "work", events }] }).verdict;
