import { existsSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { readTextFile } from "../../../util/documents.js";
import { messageOf, ProctorError } from "../../../util/error.js";
import { oneLine } from "../../../util/text.js";
import type { Details } from "./details.js";

/** Results that were measured elsewhere, and sources to judge here. */
export const HUMAN_RESULTS = "hidden/humans.csv";
export const HUMAN_SOURCES = "hidden/humans";

/** `seconds` is the CPU time over the tests that were passed. */
export interface Standing {
  passed: number;
  seconds: number;
}

export interface Submission extends Standing {
  contestant: string;
  /** Only in a file that covers several problems. */
  problem?: string;
}

const COLUMNS = ["contestant", "passed", "seconds"];
/** A repeated header, or the sum that a spreadsheet adds. */
const NOT_A_CONTESTANT = /^(contestant|total)$/i;

/** Positive if `a` is ahead: more tests passed, then less time. Time is ignored if no test passed. */
function lead(a: Standing, b: Standing): number {
  return a.passed - b.passed || (a.passed > 0 ? b.seconds - a.seconds : 0);
}

/** Only each contestant's last submission counts. */
export function placeAmong(own: Standing, submissions: Submission[]): Details["humans"] {
  const last = [...new Map(submissions.map((each) => [each.contestant, each])).values()];
  if (last.length === 0) return undefined;
  return {
    count: last.length,
    ahead: last.filter((human) => lead(human, own) > 0).length,
    beaten: last.filter((human) => lead(own, human) > 0).length,
  };
}

export function recordedSubmissions(scenarioFolder: string): Submission[] {
  const file = join(scenarioFolder, HUMAN_RESULTS);
  return existsSync(file) ? readSubmissions(file) : [];
}

/** A CSV with the columns contestant, passed and seconds, and perhaps problem. Earlier submissions come first. */
export function readSubmissions(file: string): Submission[] {
  const lines = readTextFile(file).split("\n");
  const header = lines.findIndex((line) => COLUMNS.every((name) => line.toLowerCase().includes(name)));
  if (header < 0) throw new ProctorError(`${file}: no line names the columns ${COLUMNS.join(", ")}`);
  const delimiter = /[,;\t|]/.exec(lines[header] ?? "")?.[0] ?? ",";
  try {
    return parse<Submission, Record<string, string>>(lines.slice(header).join("\n"), {
      delimiter,
      trim: true,
      columns: (names: string[]) => names.map((name) => name.trim().toLowerCase()),
      relax_column_count: true,
      skip_records_with_empty_values: true,
      on_record: (row, { lines: line }) =>
        NOT_A_CONTESTANT.test(row.contestant ?? "") ? null : submissionOf(row, `${file}:${header + line}`),
    });
  } catch (cause) {
    throw cause instanceof ProctorError ? cause : new ProctorError(`${file}: ${messageOf(cause)}`, { cause });
  }
}

function submissionOf(row: Record<string, string>, where: string): Submission {
  const { problem, contestant, passed = "", seconds = "" } = row;
  const refuse = (why: string) => new ProctorError(`${where}: ${oneLine(why)}`);
  if (!contestant) throw refuse("the contestant is missing");
  if (!/^\d+([.,]0)?$/.test(passed)) throw refuse(`passed must be a count of tests, not "${passed}"`);
  const count = Number.parseInt(passed, 10);
  const time = seconds === "" && count > 0 ? Number.NaN : Number(seconds.replace(",", "."));
  if (!(time >= 0 && Number.isFinite(time))) throw refuse(`seconds must be a number, not "${seconds}"`);
  return { problem, contestant, passed: count, seconds: time };
}
