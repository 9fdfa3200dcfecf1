import { overlay } from "../../files.js";
import type { Grader } from "../grader.js";
import { type RepoConfig, repoConfigSchema } from "./config.js";
import { originalsIn } from "./grader-folder.js";
import { summarise } from "./summary.js";

/** Takes functions out of a Python project, or puts bugs into them, and grades the repair by the project's tests. */
export const repoGrader: Grader<RepoConfig> = {
  kind: "repo",
  config: repoConfigSchema,
  prepare: async (context) => (await import("./prepare.js")).maskProject(context),
  afterSetup: async (context) => (await import("./prepare.js")).measureTask(context),
  applyCompletion: async (reply, context) => (await import("./grade.js")).applyReply(reply, context),
  grade: async (context) => (await import("./grade.js")).gradeWork(context),
  solve: async ({ graderFolder, workspace }) => overlay(originalsIn(graderFolder), workspace),
  summarise,
};
