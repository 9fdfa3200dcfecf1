import { join } from "node:path";
import { sum } from "../../../auditor/metrics/counts.js";
import type { RunReader } from "../../../trajectory/reader.js";
import type { TestResult } from "../../../trajectory/verdict.js";
import { groupBy } from "../../../util/collections.js";
import { plainFileAt } from "../../files.js";
import type { Grade, GraderContext } from "../grader.js";
import type { AlgorithmConfig, LanguageName } from "./config.js";
import { type Details, isAccepted, type Usage, type Verdict } from "./details.js";
import { placeAmong, recordedSubmissions } from "./humans.js";
import { type JudgedTest, type Judgement, judgeFor } from "./judge/judge.js";
import { LANGUAGES } from "./judge/languages.js";
import { MEBIBYTE, requireWorkingToolchain, type Source } from "./judge/program.js";
import { toolchainFor } from "./judge/toolchain.js";
import { canonicalTests, humanSubmissions, standingOf } from "./rivals.js";

const LARGEST_SOURCE_BYTES = 16 * MEBIBYTE;
/** The verdicts that a broken toolchain would give on every test. */
const NEVER_RAN: Verdict[] = ["compile-error", "runtime-error"];

/** A task that cannot be judged, or not on this machine, should fail before a model is paid for it. */
export async function requireGradable(context: GraderContext<AlgorithmConfig>): Promise<void> {
  const { scenario, config, sandbox, graderFolder, env } = context;
  judgeFor(context);
  recordedSubmissions(scenario.folder);
  await toolchainFor(config.language, env);
  await sandbox.run(["true"], { cwd: graderFolder, env, limits: { wallSeconds: 60 } });
}

export async function gradeSolution(
  context: GraderContext<AlgorithmConfig> & { reader?: RunReader },
): Promise<Grade> {
  const { language, statement, hint } = context.config;
  const judge = judgeFor(context);
  const judgement = await judge(solutionIn(context.workspace, language));
  const { tests } = judgement;
  if (tests.every(({ verdict }) => NEVER_RAN.includes(verdict)))
    await requireWorkingToolchain(language, context);

  const standing = standingOf(tests);
  const canonical = standing.passed > 0 ? await canonicalTests(judge, context) : [];
  const canonicalUsage = new Map(canonical.map((test) => [test.name, usageOf(test)]));
  const humans = placeAmong(standing, await humanSubmissions(judge, context));
  const details: Details = {
    language,
    statement,
    hint,
    tests: tests.map(({ remark, ...test }) => ({
      ...test,
      canonical: canonicalUsage.get(test.name) ?? null,
    })),
    humans,
  };
  return {
    tests: resultOf(judgement, LANGUAGES[language].file),
    values: {
      accepted: Number(tests.every(isAccepted)),
      passRate: standing.passed / tests.length,
      cpuSeconds: tests.reduce((most, test) => Math.max(most, test.cpuSeconds), 0),
      memoryMb: tests.reduce((most, test) => Math.max(most, test.memoryBytes), 0) / MEBIBYTE,
      outputTokens: outputTokensOf(context.reader),
      ...(humans && { humanRank: humans.ahead + 1, humansBeaten: humans.beaten / humans.count }),
    },
    details,
  };
}

const usageOf = ({ cpuSeconds, memoryBytes }: Usage): Usage => ({ cpuSeconds, memoryBytes });

/** The solution in the workspace. A link is refused, since it could point at the canonical solution. */
function solutionIn(workspace: string, language: LanguageName): Source | undefined {
  const code = plainFileAt(join(workspace, LANGUAGES[language].file), LARGEST_SOURCE_BYTES);
  return code && { language, code };
}

function outputTokensOf(reader?: RunReader): number | null {
  const counts = reader?.turns().flatMap(({ usage }) => usage?.output ?? []) ?? [];
  return counts.length > 0 ? sum(counts) : null;
}

function resultOf({ tests, compileError }: Judgement, file: string): TestResult {
  const tally = [...groupBy(tests, ({ verdict }) => verdict)].map(
    ([verdict, all]) => `${all.length} ${verdict}`,
  );
  const isMissing = tests[0]?.verdict === "no-solution";
  return {
    status: tests.every(isAccepted) ? "passed" : "failed",
    reason: isMissing ? `${file} is missing, or is not a plain file of at most 16 MiB` : tally.join(", "),
    output: compileError ?? tests.map((test) => `${test.name}: ${describe(test)}\n`).join(""),
    cases: tests.map((test) => ({
      name: test.name,
      status: isAccepted(test) ? "passed" : "failed",
      message: describe(test),
    })),
  };
}

function describe({ verdict, remark, cpuSeconds, memoryBytes }: JudgedTest): string {
  const usage = memoryBytes > 0 && `${cpuSeconds.toFixed(3)} s, ${(memoryBytes / MEBIBYTE).toFixed(1)} MiB`;
  return [remark ? `${verdict} (${remark})` : verdict, usage].filter(Boolean).join(", ");
}
