import { join } from "node:path";
import { z } from "zod";
import { runTests } from "../../../auditor/tests/run-tests.js";
import type { TestResult } from "../../../trajectory/verdict.js";
import { overlay } from "../../files.js";
import { text } from "../../format/fields.js";
import type { Grader } from "../grader.js";

const config = z.strictObject({
  kind: z.literal("tests"),
  command: text,
  /** The JUnit reports that the command writes, for results per test. */
  junit: text.optional(),
  timeoutSeconds: z.number().positive().optional(),
});

/** Copies the scenario's `hidden/` folder over the agent's work and runs a command. */
export const testsGrader: Grader<z.infer<typeof config>> = {
  kind: "tests",
  config,
  async grade({ scenario, config, workspace, env }) {
    overlay(join(scenario.folder, "hidden"), workspace);
    const tests = blamed(await runTests(config, workspace, env));
    const ran = tests.cases?.filter(({ status }) => status !== "skipped") ?? [];
    const passed = ran.filter(({ status }) => status === "passed").length;
    return { tests, values: { passRate: ran.length > 0 ? passed / ran.length : null } };
  },
};

/**
 * An error earns another attempt, so only a tool that this machine lacks is one. Exiting 0 before any test has
 * run, or leaving no `./program` to start, is the solution's failure.
 */
function blamed(tests: TestResult): TestResult {
  if (tests.status !== "error" || tests.exitCode === undefined) return tests;
  const lacksTool =
    tests.exitCode === 127 && /: [^\s/]+: ((command )?not found|No such file)/.test(tests.output ?? "");
  return lacksTool ? tests : { ...tests, status: "failed" };
}
