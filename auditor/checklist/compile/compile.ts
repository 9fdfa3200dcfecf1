// Has a model turn each instruction file into rules. The result is cached by the file's text.
import type { Store } from "../../../store/store.js";
import { groupBy } from "../../../util/collections.js";
import { plural } from "../../../util/text.js";
import type { Prompt } from "../../judges/judge.js";
import type { JudgeSession } from "../../judges/session.js";
import type { Entry } from "../checklist.js";
import type { RuleBody } from "../derive/phrases.js";
import { isScoped, questionOf, rulesOf } from "../rule.js";
import { digestOf, type Reply, replySchema, requestsFor } from "./request.js";

/**
 * The model's result for each statement, by number: rules that passed their examples, or whether it demands
 * anything. A statement that is not listed keeps the checks that it had.
 */
type Compiled = Record<number, RuleBody[] | "demand" | "no demand">;

export interface CompileOptions {
  cache: Store["cache"];
  /** Without judges, only files that were compiled before are changed. */
  session?: JudgeSession;
  /** Asks this session's judge even where another has compiled the file. */
  afresh?: boolean;
  onProgress?(message: string): void;
}

/** Audits that share a session and run side by side ask about a file once. */
const underWay = new WeakMap<JudgeSession, Map<string, Promise<Compiled | string>>>();

/** The entries with each file's compiled checks in place. `problems` names the files that a judge failed on. */
export async function withCompiledFiles(
  entries: Entry[],
  options: CompileOptions,
): Promise<{ entries: Entry[]; problems: string[] }> {
  // Skip files that apply under a condition in prose, since only a judge can tell when that is met.
  const inFiles = entries.filter(({ document }) => document.origin.file && !document.condition);
  const changed = new Map<Entry, Entry>();
  const problems: string[] = [];
  for (const [{ origin }, own] of groupBy(inFiles, ({ document }) => document)) {
    const compiled = await compiledFile(own, options);
    if (typeof compiled === "string") problems.push(`${origin.file} was not compiled: ${compiled}`);
    else for (const [at, entry] of own.entries()) changed.set(entry, withReading(entry, compiled[at + 1]));
  }
  return { entries: entries.map((entry) => changed.get(entry) ?? entry), problems };
}

const isRule = ({ rules }: Entry) => rules.some(({ judge }) => !judge);

async function compiledFile(entries: Entry[], options: CompileOptions): Promise<Compiled | string> {
  const { cache, session, afresh } = options;
  if (entries.every(isRule)) return {};
  const key = `instructions:${digestOf(entries)}`;
  const kept = cache.get(key);
  if (kept !== undefined && !afresh) return JSON.parse(kept);
  const [judge] = session?.judges ?? [];
  if (!session || !judge) return {};
  const requests = requestsFor(entries);
  // Skip compiling when requests go into a batch: the result would change the batch's other questions.
  if (!afresh && requests.every((request) => session.costOf(judge, request, replySchema) === 0)) return {};

  const started = underWay.get(session) ?? new Map<string, Promise<Compiled | string>>();
  const compiling = started.get(key) ?? compile(entries, requests, session, options.onProgress);
  underWay.set(session, started.set(key, compiling));
  const compiled = await compiling;
  if (typeof compiled !== "string") cache.set(key, JSON.stringify(compiled));
  return compiled;
}

async function compile(
  entries: Entry[],
  requests: Prompt[],
  session: JudgeSession,
  onProgress: CompileOptions["onProgress"],
): Promise<Compiled | string> {
  const [judge] = session.judges;
  const file = entries[0]?.document.origin.file;
  if (!judge) return "there is no judge";
  onProgress?.(`compiling ${file} with ${judge.name}, once: ${plural(requests.length, "request")}`);
  const replies: Reply[] = [];
  for (const answer of await Promise.all(
    requests.map((request) => session.consult(judge, request, replySchema)),
  )) {
    if ("error" in answer) return answer.error;
    replies.push(answer.value);
  }

  const compiled: Compiled = {};
  for (const number of replies.flatMap(({ notDemands }) => notDemands)) compiled[number] = "no demand";
  for (const number of replies.flatMap(({ demands }) => demands)) compiled[number] = "demand";
  const { provenRule } = await import("./examples.js");
  const proposed = groupBy(
    replies.flatMap(({ rules }) => rules),
    ({ statement }) => statement,
  );
  for (const [number, proposals] of proposed) {
    const results = await Promise.all(proposals.map(provenRule));
    const problem = results.find((result) => typeof result === "string");
    // If one rule is invalid, judges get the whole statement: the other rules would check only part of it.
    compiled[number] = problem ? "demand" : results.filter((result) => typeof result !== "string");
    const line = entries[number - 1]?.statement.line;
    if (problem && line)
      onProgress?.(`${file}:${line} is left to judges, as the model's rule was dropped: ${problem}`);
  }
  return compiled;
}

/** The entry with the judge's reading applied. Its quote, its place and any rule that code derived stay. */
function withReading(entry: Entry, reading: Compiled[number] | undefined): Entry {
  const { statement, document, rules } = entry;
  if (!reading || isRule(entry)) return entry;
  if (reading === "no demand") return { ...entry, rules: [] };
  // A rule has only one `when`. A file that is limited to some paths or a skill needs it for that limit.
  if (reading !== "demand" && !(isScoped(document) && reading.some(({ when }) => when)))
    return { ...entry, rules: rulesOf(statement, document, reading), compiled: true };
  if (rules.length > 0) return entry;
  return { ...entry, rules: rulesOf(statement, document, [{ judge: questionOf(statement, document) }]) };
}
