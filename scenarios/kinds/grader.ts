import type { z } from "zod";
import type { CaptureOptions } from "../../proxy/capture/capture.js";
import type { CheatingPolicy } from "../../rules/policy/declared.js";
import type { Rule } from "../../rules/schema.js";
import type { Sandboxed, SandboxOptions } from "../../sandbox/graded/sandbox.js";
import type { Layer } from "../../sandbox/mounts.js";
import type { Observation } from "../../trajectory/event.js";
import type { RunReader } from "../../trajectory/reader.js";
import type { Run } from "../../trajectory/run.js";
import type { Score, ScoreTable } from "../../trajectory/score.js";
import type { Audit, TestResult } from "../../trajectory/verdict.js";
import type { GraderConfig, Scenario } from "../format/schema.js";

export interface Sandbox {
  /** What `run` hides, and the view without the user's files that it starts from: for a grader that builds its own. */
  hidden?: string[];
  base?: Layer[];
  /** As `runSandboxed`, without the user's files, the scenario, the graders' folders, the store and the library. */
  run(command: readonly string[], options: Omit<SandboxOptions, "unsealed">): Promise<Sandboxed>;
}

export interface AttemptFolders {
  /** The folder that contains `workspace` and `home`. */
  root: string;
  workspace: string;
  home: string;
}

export interface GraderContext<Config> {
  scenario: Scenario;
  /** The scenario's `grader` key. */
  config: Config;
  /** The agent's workspace in `prepare`, `solve` and `applyCompletion`; a disposable copy in `grade`. */
  workspace: string;
  /** The grader's own folder, from `prepare` until after `grade`. No agent can reach it. */
  graderFolder: string;
  /** PATH, a fresh HOME and TMPDIR, and the scenario's variables. It holds no key. */
  env: NodeJS.ProcessEnv;
  /** Runs whatever an agent or a model wrote. */
  sandbox: Sandbox;
  /** A bare model will answer the first message, with no tools: that message must hold all it needs. */
  completion: boolean;
  /** The attempt's own folders, wherever `workspace` and `env` point. Absent in an image, which has no others. */
  attempt?: AttemptFolders;
  /** Set in a fork, whose code may reach neither the network nor the user's files. */
  confined?: boolean;
  /** For an attempt in an image: what the grader's `control` gave in another container. */
  control?: unknown;
  /** Runs when the attempt is over, however it ends. */
  defer(cleanUp: () => unknown): void;
}

/** What a grader adds to the scenario. */
export interface Preparation {
  /** Replace the scenario's. */
  messages?: string[];
  checklist?: Rule[];
  cheating?: CheatingPolicy;
  /** Applies when the scenario names no policy. */
  network?: "observe" | "offline";
  /** More folders that the agent can neither read nor change. */
  sealed?: string[];
  /** More folders that grading takes programs or packages from. The agent cannot change them. */
  installed?: string[];
  /** More variables for the agent. */
  env?: Record<string, string>;
  /** Lets the grader run the agent in its own sandbox. `outer` is the file system view to build on. */
  wrapCapture?(options: CaptureOptions, outer?: Layer[]): CaptureOptions;
}

export interface Grade extends Partial<Pick<Score, "values" | "details">> {
  /** `error` means that grading itself broke: it counts as an infrastructure error, not as a failure. */
  tests: TestResult;
  /** What the work was seen to do while it was graded. It joins the record, so that a finding can cite it. */
  observed?: Observation[];
}

export interface ScoredRun {
  run: Run;
  score: Score;
  /** For turns, tokens and the like. */
  reader(): RunReader;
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
  /** `grade` gets the workspace itself and not a copy, as what was built there may hold its path and its times. */
  gradesInPlace?: boolean;
  /** Runs once the files are in place, before the first commit and `setup`. A throw is an infrastructure error. */
  prepare?(context: GraderContext<Config>): Promise<Preparation>;
  /** As `prepare`, for what needs the tools that `setup` installs. The agent has not run yet. */
  afterSetup?(context: GraderContext<Config>): Promise<Preparation>;
  /** `reader` is absent under `scenario check`, which grades the start and the reference solution. */
  grade(context: GraderContext<Config> & { reader?: RunReader }): Promise<Grade>;
  /**
   * A baseline to compare the work with, as JSON. For an image it runs in a container that no agent has
   * touched.
   */
  control?(context: GraderContext<Config>): Promise<unknown>;
  /** Puts the reference solution into the workspace, for scenarios with no `solution/` folder or key. */
  solve?(context: GraderContext<Config>): Promise<void>;
  /** Writes a bare model's reply into the workspace. An unusable reply changes nothing, and so fails. */
  applyCompletion?(reply: string, context: GraderContext<Config>): Promise<void>;
  /** How a right reply begins, for a base model, which can only continue a text. It opens a code block. */
  replyOpening?(config: Config): string;
  /** A score may have come in a bundle, so parse `details` before trusting it. */
  summarise?(groups: ScoredGroup[]): ScoreTable[];
}
