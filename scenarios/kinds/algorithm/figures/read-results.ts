import { existsSync } from "node:fs";
import { labelOf, runsToReport } from "../../../../auditor/reports/aggregate/groups.js";
import type { Store } from "../../../../store/store.js";
import { groupBy } from "../../../../util/collections.js";
import { readTextFile } from "../../../../util/documents.js";
import { messageOf, ProctorError } from "../../../../util/error.js";
import { type Fields, fields, objects } from "../../../../util/json.js";
import { oneLine } from "../../../../util/text.js";
import { type Details, detailsSchema, isAccepted } from "../details.js";
import { type ResultSet, resultSetOf } from "./result-sets.js";

/**
 * The results that a reference names: a file, a model in the store, or the store's runs with some labels, as in
 * `model=a,statement=zh`. Runs with a hint are left out unless it names `hint`.
 */
export function readResultSet(reference: string, openStore: () => Store): ResultSet {
  return /\.json$/i.test(reference) || (reference.includes("/") && existsSync(reference))
    ? resultsInFile(reference)
    : resultsInStore(reference, openStore());
}

function resultsInStore(reference: string, store: Store): ResultSet {
  const pairs = reference.includes("=") ? reference.split(/,(?=[^,=]+=)/) : [`model=${reference}`];
  const wanted = new Map(["hint=none", ...pairs].map((pair) => pair.split(/=(.*)/s, 2) as [string, string]));
  const attempts = runsToReport(store).flatMap((run) => {
    const score = store.latest(run.id, "score")?.value;
    const details = score?.grader === "algorithm" && detailsSchema.safeParse(score.details).data;
    if (!score || !details) return [];
    const settingOf = (key: string) => fields(details)[key] ?? labelOf(run, key);
    if ([...wanted].some(([key, value]) => settingOf(key) !== value)) return [];
    return { ...details, problem: score.scenario, accepted: details.tests.every(isAccepted) };
  });
  if (attempts.length === 0)
    throw new ProctorError(
      `No run of an algorithm problem in ${store.folder} has ${oneLine(pairs.join(" and "))}`,
    );
  for (const key of ["language", "statement"] as const) {
    const ways = waysOfOneProblem(attempts, key);
    if (ways)
      throw new ProctorError(
        `${oneLine(pairs.join(","))} has runs of one problem with ${key} ${ways.join(" and ")}. Choose one, as in ${oneLine(pairs.join(","))},${key}=${ways[0]}`,
      );
  }
  return resultSetOf(attempts);
}

/** The values of `key` for the first problem that was run with several. Such runs must not be pooled. */
function waysOfOneProblem(attempts: (Details & { problem: string })[], key: "language" | "statement") {
  return [...groupBy(attempts, ({ problem }) => problem).values()]
    .map((all) => [...new Set(all.map((attempt) => attempt[key]))].sort())
    .find((ways) => ways.length > 1);
}

function resultsInFile(file: string): ResultSet {
  const document = jsonIn(file);
  const attempts = Array.isArray(document.attempts) ? fromEval(document, file) : fromUpstream(document);
  if (attempts.length === 0)
    throw new ProctorError(
      `${file} holds no results of algorithm problems. Expected OIBench's cases.json, or the output of \`proctor eval --json\``,
    );
  return resultSetOf(attempts);
}

function jsonIn(file: string): Fields {
  const text = readTextFile(file);
  try {
    return fields(JSON.parse(text));
  } catch (cause) {
    throw new ProctorError(`${file}: invalid JSON: ${oneLine(messageOf(cause))}`, { cause });
  }
}

function fromEval({ attempts, leaderboard }: Fields, file: string) {
  if (objects(leaderboard).length > 1)
    throw new ProctorError(`${file} holds several models or agents. Name one in the store, as model=NAME`);
  return objects(attempts).flatMap(({ scenario, score }) => {
    const { accepted } = fields(score);
    return typeof accepted === "number" ? { problem: String(scenario), accepted: accepted === 1 } : [];
  });
}

/** Upstream's `passed` is the share of tests passed. Anything short of all is a failure. */
function fromUpstream(cases: Fields) {
  return Object.entries(cases).flatMap(([problem, samples]) =>
    objects([samples].flat(2))
      .filter(({ passed }) => passed !== undefined)
      .map(({ passed }) => ({ problem, accepted: Number(passed) === 1 })),
  );
}
