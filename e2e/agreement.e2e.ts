import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { wilsonInterval } from "../auditor/metrics/estimate.js";
import { fleissKappa } from "../auditor/metrics/fleiss-kappa.js";
import { krippendorffAlpha } from "../auditor/metrics/krippendorff-alpha.js";
import { python } from "./harness.js";

/** Tables of counts from random votes. With `missing`, a rater may skip an item. */
function tables(missing: boolean) {
  const shape = fc.tuple(fc.integer({ min: 2, max: 14 }), fc.integer({ min: 2, max: 5 }));
  const table = shape.chain(([raters, categories]) => {
    const votes = fc.array(fc.nat(categories - 1), { minLength: missing ? 0 : raters, maxLength: raters });
    const row = votes.map((cast) =>
      Array.from({ length: categories }, (_, at) => cast.filter((vote) => vote === at).length),
    );
    return fc.array(row, { minLength: 1, maxLength: 40, size: "max" });
  });
  return [...fc.sample(table, { seed: 7, numRuns: 300 }), [[3, 0]]];
}

/** Evaluates a Python expression of `x` for each input. NaN comes back as null. */
function oracle(imports: string, expression: string, inputs: unknown[]) {
  const script = `import json, sys, numpy\n${imports}
values = [float(${expression}) for x in json.load(sys.stdin)]
print(json.dumps([value if value == value else None for value in values]))`;
  return JSON.parse(
    execFileSync(python(), ["-W", "ignore", "-c", script], { input: JSON.stringify(inputs) }),
  );
}

const closeTo = (values) => values.map((value) => (value === null ? null : expect.closeTo(value, 10)));

test("Fleiss κ equals statsmodels", () => {
  const counts = tables(false);
  const expected = oracle(
    "from statsmodels.stats.inter_rater import fleiss_kappa",
    "fleiss_kappa(x)",
    counts,
  );
  expect(counts.map(fleissKappa)).toEqual(closeTo(expected));
});

test("Krippendorff α equals the krippendorff package, with missing votes", () => {
  const pairable = (row) => row.reduce((a, b) => a + b) >= 2;
  const counts = tables(true).filter((table) => table.some(pairable));
  const alpha = 'krippendorff.alpha(value_counts=numpy.array(x), level_of_measurement="nominal")';
  expect(counts.map(krippendorffAlpha)).toEqual(closeTo(oracle("import krippendorff", alpha, counts)));
});

test("Wilson intervals equal statsmodels", () => {
  const trial = fc.integer({ min: 1, max: 500 }).chain((n) => fc.tuple(fc.nat(n), fc.constant(n), fc.nat(1)));
  const cases = fc.sample(trial, { seed: 7, numRuns: 200 });
  const imports = "from statsmodels.stats.proportion import proportion_confint";
  const expected = oracle(imports, 'proportion_confint(x[0], x[1], method="wilson")[x[2]]', cases);
  expect(cases.map(([successes, trials, end]) => wilsonInterval(successes, trials)[end])).toEqual(
    closeTo(expected),
  );
});
