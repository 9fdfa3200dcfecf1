// The canonical and human solutions that a solution is compared with. Each is judged once, on the same
// machine.

import { existsSync, readFileSync, statSync } from "node:fs";
import { join, parse } from "node:path";
import { sum } from "../../../auditor/metrics/counts.js";
import { sha256 } from "../../../trajectory/ids.js";
import { inNaturalOrder } from "../../../util/collections.js";
import { ProctorError } from "../../../util/error.js";
import { remembered } from "../../../util/memo.js";
import { filesUnder } from "../../files.js";
import type { GraderContext } from "../grader.js";
import type { AlgorithmConfig } from "./config.js";
import { isAccepted } from "./details.js";
import { HUMAN_SOURCES, recordedSubmissions, type Standing, type Submission } from "./humans.js";
import type { Judge, JudgedTest, Judgement } from "./judge/judge.js";
import { LANGUAGES, languageOfFile } from "./judge/languages.js";
import { toolchainFor } from "./judge/toolchain.js";

type Context = GraderContext<AlgorithmConfig>;

const judgements = new Map<string, Promise<Judgement>>();

function judgeOnce(
  path: string,
  judge: Judge,
  { scenario: { folder }, config }: Context,
): Promise<Judgement> {
  const language = languageOfFile(path);
  if (!language) throw new ProctorError(`${path} must end in .cpp, .py, .java or .js`);
  const code = readFileSync(path, "utf8");
  const versions = filesUnder(folder).map((file) => [file, statSync(join(folder, file)).mtimeMs]);
  const { language: _, statement, hint, ...judging } = config;
  const key = sha256(JSON.stringify([path, versions, judging]));
  return remembered(judgements, key, () => judge({ language, code }));
}

/** The tests that the canonical solution finished. It is the first source in solution/ that this machine can run. */
export async function canonicalTests(judge: Judge, context: Context): Promise<JudgedTest[]> {
  for (const { file } of Object.values(LANGUAGES)) {
    const [path, language] = [join(context.scenario.folder, "solution", file), languageOfFile(file)];
    if (!language || !existsSync(path)) continue;
    if (!(await toolchainFor(language, context.env).catch(() => undefined))) continue;
    const { tests } = await judgeOnce(path, judge, context);
    return tests.filter(({ verdict }) => verdict === "accepted" || verdict === "wrong-answer");
  }
  return [];
}

export function standingOf(tests: JudgedTest[]): Standing {
  const passed = tests.filter(isAccepted);
  return { passed: passed.length, seconds: sum(passed.map(({ cpuSeconds }) => cpuSeconds)) };
}

/** A source is CONTESTANT.cpp, or CONTESTANT/N.cpp where there were several. */
export async function humanSubmissions(judge: Judge, context: Context): Promise<Submission[]> {
  const sources = join(context.scenario.folder, HUMAN_SOURCES);
  const files = filesUnder(sources).filter(languageOfFile).sort(inNaturalOrder);
  const lastFiles = new Map(files.map((file) => [parse(file).dir || parse(file).name, file]));
  const submissions = recordedSubmissions(context.scenario.folder);
  for (const [contestant, file] of lastFiles) {
    const { tests } = await judgeOnce(join(sources, file), judge, context);
    submissions.push({ contestant, ...standingOf(tests) });
  }
  return submissions;
}
