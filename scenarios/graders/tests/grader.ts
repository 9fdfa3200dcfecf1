import { join } from "node:path";
import { z } from "zod";
import { runTests } from "../../../auditor/tests/run-tests.js";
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
    const tests = await runTests(config, workspace, env);
    const ran = tests.cases?.filter(({ status }) => status !== "skipped") ?? [];
    const passed = ran.filter(({ status }) => status === "passed").length;
    return { tests, values: { passRate: ran.length > 0 ? passed / ran.length : null } };
  },
};
