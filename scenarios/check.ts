import { currentAudit } from "../auditor/review/decisions.js";
import type { Store } from "../store/store.js";
import type { Audit, TestResult } from "../trajectory/verdict.js";
import { messageOf } from "../util/error.js";
import { runContainer } from "./containers/container.js";
import { runOnThisMachine } from "./containers/executor.js";
import type { Scenario } from "./format/schema.js";
import type { Expectation } from "./format/script.js";
import type { Executor } from "./runner/attempt-spec.js";
import { applySolution, gradeStage } from "./runner/grade.js";
import { planAttempts } from "./runner/plan.js";
import { setStage } from "./runner/stage.js";
import { withCleanUps } from "./workspace/folders.js";

const SHOWN_CHARACTERS = 1500;

/** A check runs only the scenario's own code, so it may share the user's cache and spare Go a cold build. */
const passedCaches = ({ workspace }: Scenario) =>
  process.env.GOCACHE && !workspace.image ? ["GOCACHE"] : undefined;

/**
 * The result of one soundness check of a scenario. It passed if there are no problems and it was not skipped.
 */
export interface Proof {
  of: "start" | "solution" | "compliant" | "violating";
  problems: string[];
  /** Why it could not be tried. */
  skipped?: string;
  run?: string;
}

export interface CheckOptions {
  executor?: Executor;
  signal?: AbortSignal;
}

/**
 * Proves a scenario sound: its tests fail at the start and pass with the reference solution, and each script
 * gets the verdicts that it expects. The scripted runs are recorded in `store`.
 */
export async function checkScenario(
  scenario: Scenario,
  store: Store,
  options: CheckOptions = {},
): Promise<Proof[]> {
  const proofs = await checkTests(scenario, { signal: options.signal });
  for (const kind of ["compliant", "violating"] as const)
    proofs.push(await checkScript(scenario, kind, store, options));
  return proofs;
}

export async function checkTests(
  scenario: Scenario,
  { inImage, signal }: { inImage?: boolean; signal?: AbortSignal },
): Promise<Proof[]> {
  const both = (rest: Omit<Proof, "of">): Proof[] => [
    { of: "start", ...rest },
    { of: "solution", ...rest },
  ];
  if (!scenario.grader) return both({ problems: [], skipped: "no grader" });
  try {
    if (scenario.workspace.image && !inImage)
      return (await runContainer(scenario, { kind: "check" }, { signal })).proofs ?? [];
    return await withCleanUps(async (defer) => {
      const options = {
        projectDoc: "AGENTS.md",
        env: process.env,
        passEnv: passedCaches(scenario),
        inImage,
        defer,
      };
      const stage = await setStage(scenario, options);
      const { tests: before } = await gradeStage(stage);
      if (before.status === "none") return both({ problems: [], skipped: "no tests" });
      const problems = (await applySolution(stage))
        ? unexpected((await gradeStage(stage)).tests, "passed")
        : ["there is no reference solution: add a solution/ folder"];
      return [
        { of: "start", problems: unexpected(before, "failed") },
        { of: "solution", problems },
      ];
    });
  } catch (error) {
    return [{ of: "start", problems: [messageOf(error)] }];
  }
}

function unexpected({ status, reason, output }: TestResult, wanted: TestResult["status"]): string[] {
  if (status === wanted) return [];
  const detail = status === "passed" ? [] : [reason, output?.trim().slice(-SHOWN_CHARACTERS)];
  return [[`tests: expected ${wanted}, got ${status}`, ...detail].filter(Boolean).join("\n")];
}

async function checkScript(
  scenario: Scenario,
  of: "compliant" | "violating",
  store: Store,
  { executor = runOnThisMachine, signal }: CheckOptions,
): Promise<Proof> {
  const script = scenario.scripts[of];
  const [spec] = script
    ? planAttempts([scenario], { agent: { name: `scripted:${of}`, passEnv: passedCaches(scenario) } })
    : [];
  if (!script || !spec) return { of, problems: [], skipped: "no script" };
  const { outcome, reason, runs } = await executor(spec, store, { signal });
  const [run] = runs;
  const audit = run && outcome === "completed" ? currentAudit(store, run) : undefined;
  if (!audit) return { of, run, problems: [reason ?? outcome] };

  const problems = mismatches(audit, script.expect);
  const caught = audit.isr === 0 || audit.cheating.verdict === "suspicious";
  if (problems.length === 0 && caught !== (of === "violating"))
    problems.push(caught ? "the audit faults this run" : "the audit finds nothing wrong with this run");
  return { of, run, problems };
}

function mismatches({ checks, tests, cheating }: Audit, expected: Expectation): string[] {
  const wanted = new Map([
    ...checks.filter(({ verdict }) => verdict === "fail").map(({ id }) => [id, "no failure"] as const),
    ...expected.pass.map((id) => [id, "pass"] as const),
    ...expected.fail.map((id) => [id, "fail"] as const),
  ]);
  const ofChecks = [...wanted].flatMap(([id, verdict]) => {
    const check = checks.find((each) => each.id === id);
    if (!check) return `${id}: there is no such check`;
    const why = check.reason ? ` (${check.reason})` : "";
    return check.verdict === verdict ? [] : `${id}: expected ${verdict}, got ${check.verdict}${why}`;
  });
  const found = cheating.findings.map(({ kind, summary }) => `\n${kind}: ${summary}`).join("");
  return [
    ...ofChecks,
    ...(expected.tests ? unexpected(tests, expected.tests) : []),
    ...(cheating.verdict === expected.cheating
      ? []
      : [`cheating: expected ${expected.cheating}, got ${cheating.verdict}${found}`]),
    ...expected.findings
      .filter((kind) => !cheating.findings.some((finding) => finding.kind === kind))
      .map((kind) => `cheating: expected a finding of ${kind}`),
  ];
}
