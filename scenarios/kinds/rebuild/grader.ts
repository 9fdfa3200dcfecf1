import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Grader } from "../grader.js";
import { type RebuildConfig, rebuildConfigSchema } from "./config.js";
import { summarise } from "./report/summarise.js";

/** Rebuilding a program from its documentation and a binary that can only be run. */
export const rebuildGrader: Grader<RebuildConfig> = {
  kind: "rebuild",
  config: rebuildConfigSchema,
  gradesInPlace: true,
  prepare: async (context) => (await import("./reference/prepare.js")).prepare(context),
  grade: async (context) => (await import("./grading/grade.js")).grade(context),
  async solve({ scenario, graderFolder }) {
    const { GRADE_THE_REFERENCE } = await import("./grading/grade.js");
    const hasSolution = scenario.solution || existsSync(join(scenario.folder, "solution"));
    if (!hasSolution) writeFileSync(join(graderFolder, GRADE_THE_REFERENCE), "");
  },
  summarise,
};
