import fc from "fast-check";
import { expect, test } from "vitest";
import { createRedactor } from "../../trajectory/redact.js";
import { redactVersions } from "./snapshots.js";

const SECRET = "k4Vn8qLw2Zx7Rt5Yp3";
// Some are secret only beside another, and some stand far apart on one line or many.
const LINES = [
  "x = 1\n".repeat(300),
  `${"x ".repeat(900)}\n`,
  `echo ${SECRET}\n`,
  `DB_PASSWORD=${SECRET}\n`,
  "- name: API_TOKEN\n",
  `  value: ${SECRET}b${" x".repeat(900)}\n`,
  `${["-----BEGIN RSA PRIVATE", "KEY-----"].join(" ")} x x\n`,
  "curl https://a.test \\\n",
  `  -u me:${SECRET}c\n`,
];

test("versions are redacted as if each were searched whole", () => {
  const edit = fc.record({
    path: fc.constantFrom("a", "b"),
    at: fc.nat(),
    removed: fc.nat(1),
    added: fc.array(fc.constantFrom(...LINES), { maxLength: 2 }),
  });
  const agree = fc.property(fc.array(edit, { minLength: 4, maxLength: 12 }), (edits) => {
    const [redact, whole] = [redactVersions(createRedactor()), createRedactor()];
    const files = { a: [LINES[2], LINES[0], LINES[4], LINES[0]], b: [LINES[7], LINES[0], LINES[5]] };
    for (const { path, at, removed, added } of edits) {
      files[path].splice(at % (files[path].length + 1), removed, ...added);
      const text = files[path].join("");
      expect(redact(path, text)).toBe(whole.text(text));
    }
  });
  fc.assert(agree, { seed: 1, numRuns: 40 });
});
