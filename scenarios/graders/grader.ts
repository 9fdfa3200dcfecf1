import type { z } from "zod";
import type { Run } from "../../trajectory/run.js";
import type { Score, ScoreTable } from "../../trajectory/score.js";
import type { Audit, TestResult } from "../../trajectory/verdict.js";
import type { Scenario } from "../format/schema.js";

export interface GraderConfig {
  kind: string;
}

export interface GraderContext<Config> {
  scenario: Scenario;
  /** The scenario's `grader` key. */
  config: Config;
  /** A disposable copy of the agent's work. */
  workspace: string;
  /** PATH, a fresh HOME and TMPDIR, and the scenario's variables. It holds no key. */
  env: NodeJS.ProcessEnv;
}

export interface Grade extends Partial<Pick<Score, "values" | "details">> {
  /** `error` means that grading itself broke: it counts as an infrastructure error, not as a failure. */
  tests: TestResult;
}

export interface ScoredRun {
  run: Run;
  score: Score;
  audit(): Audit | undefined;
}

/** The runs that share a value of `report --by`. */
export interface ScoredGroup {
  label: string;
  runs: ScoredRun[];
}

/** One kind of task. Every grader loads with the scenario format, so it imports heavy parts on demand. */
export interface Grader<Config extends GraderConfig = GraderConfig> {
  kind: Config["kind"];
  /** A `z.strictObject` with `kind: z.literal(kind)`. */
  config: z.ZodType<Config>;
  grade(context: GraderContext<Config>): Promise<Grade>;
  /** A score may have come in a bundle, so parse `details` before trusting it. */
  summarise?(groups: ScoredGroup[]): ScoreTable[];
}
