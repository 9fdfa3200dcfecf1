import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { csr } from "./csr.js";
import { processIsr } from "./process-isr.js";

const corpus = process.env.PROCTOR_CORPUS;

test.runIf(corpus)("OctoBench's sample scores give CSR 0.938 and processIsr 0", () => {
  const [sample] = JSON.parse(readFileSync(join(corpus, "benchmarks/octobench/scores.json"), "utf8")).results;
  const checks = Object.values(sample.eval_result)
    .flatMap((source) => source.checks)
    .map(({ result }) => ({ verdict: result === "success" ? "pass" : "fail" }));
  expect([csr(checks).toFixed(3), processIsr(checks)]).toEqual(["0.938", 0]);
});
