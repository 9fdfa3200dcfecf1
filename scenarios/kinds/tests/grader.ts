import { z } from "zod";
import { text } from "../../format/fields.js";
import type { Grader } from "../grader.js";

const config = z.strictObject({
  kind: z.literal("tests"),
  command: text,
  /** The JUnit reports that the command writes, for results per test. */
  junit: text.optional(),
  timeoutSeconds: z.number().positive().optional(),
  /** `false` leaves the agent and the tests the machine as it is, for `sudo`, low ports or installing there. */
  sealed: z.boolean().optional(),
});

export type TestsConfig = z.infer<typeof config>;

/** Copies the scenario's `hidden/` folder over the agent's work and runs a command. */
export const testsGrader: Grader<TestsConfig> = {
  kind: "tests",
  config,
  afterSetup: async (context) => (await import("./control.js")).keepStart(context),
  control: async (context) => (await import("./control.js")).runControl(context),
  grade: async (context) => (await import("./grade.js")).gradeWork(context),
};
