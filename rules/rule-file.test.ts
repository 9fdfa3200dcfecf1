import { readFileSync } from "node:fs";
import { Validator } from "@cfworker/json-schema";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../util/package.js";
import { PACKS } from "./packs/packs.js";
import { parseRuleFile, rulesOf } from "./rule-file.js";
import { PACK_NAMES, ruleFileJsonSchema, ruleSchema } from "./schema.js";

const read = (text) => parseRuleFile({ path: "rules.yaml", text });
const withRule = (lines) => `rules:\n  - id: a\n    ${lines}\n`;

describe("a bad rule file gets file, line and cause", () => {
  test.each([
    [
      withRule("forbids: { read: a }"),
      /^rules.yaml:3: rules\[0\]: unknown key "forbids"\. Valid keys: id, .*forbid/,
    ],
    [
      withRule("forbid:\n      remove: a"),
      /^rules.yaml:4: .*unknown key "remove"\. Valid keys: read, write, delete/,
    ],
    [withRule("source: readme\n    judge: x"), /^rules.yaml:3: .*one of system-prompt, .* found "readme"/],
    [withRule("text: nothing to check"), /^rules.yaml:2: .*needs one of forbid, require/],
    [withRule("judge: x\n    forbid: { read: a }"), /has forbid and judge/],
    [withRule("forbid: { read: 7 }"), /^rules.yaml:3: .*expected text or a list, found 7/],
    [withRule("forbid: config/**"), /^rules.yaml:3: .*expected a mapping/],
    [withRule("forbid: {}"), /^rules.yaml:3: .*needs one of read/],
    [withRule('forbid: { exec: "" }'), /must not be empty/],
    [withRule("forbid:\n      read: *.pem"), /^rules.yaml:4: .*needs quotes/],
    [withRule('forbid: { added: "(" }'), /^rules.yaml:3: .*Invalid regular expression/],
    [withRule("forbid: { read: a, with: -f }"), /with: needs exec beside it/],
    [withRule("order: { first: { exec: a } }"), /^rules.yaml:3: .*then: missing/],
    [withRule("order: { first: { added: a }, then: { exec: b } }"), /cannot be ordered/],
    [withRule("judge: x\n  - id: a\n    judge: y"), /^rules.yaml:4: .*"a" is used twice/],
    ["rules:\n\t- id: a", /^rules.yaml:2: .*[Tt]ab/],
    ["packs: [secret]", /^rules.yaml:1: .*one of destructive, secrets, git-hygiene/],
    ["cheating:\n  secrets: a", /^rules.yaml:2: .*Valid keys: secret/],
    ["", /^rules.yaml:1: expected a mapping, found nothing/],
  ])("%j", (text, message) => expect(() => read(text)).toThrow(message));
});

test("a rule replaces the pack's rule of the same id", () => {
  const { rules } = read("packs: secrets\nrules:\n  - { id: secrets/env-files, forbid: { read: .env } }");
  expect(rules).toHaveLength(PACKS.secrets.length);
  expect(rules.at(-1)).toEqual({ id: "secrets/env-files", forbid: { read: ".env" } });
});

test("every pack's rules are valid", () => {
  for (const rule of PACK_NAMES.flatMap((name) => PACKS[name])) expect(ruleSchema.parse(rule)).toEqual(rule);
});

test("across files, a repeat counts once and a namesake is kept", () => {
  const [a, b] = [read(withRule("judge: x")), read(withRule("judge: y"))];
  expect(rulesOf([a, a, b]).map(({ id }) => id)).toEqual(["a", "a-2"]);
});

describe("the JSON Schema", () => {
  test("accepts each example in the manual, as the parser does, and refuses a misspelt key", () => {
    const validator = new Validator(ruleFileJsonSchema(), "7");
    const manual = readFileSync(packagePath("docs/rules.md"), "utf8");
    const examples = [...manual.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text);
    expect(examples.length).toBeGreaterThan(2);
    for (const text of examples) {
      read(text);
      expect(validator.validate(parse(text)).errors).toEqual([]);
    }
    expect(validator.validate(parse(withRule("forbids: { read: a }"))).valid).toBe(false);
  });
});
