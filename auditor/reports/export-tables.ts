// Runs as flat, typed tables. Parquet, since CSV would let a reader take the id `12e345678901` for a number.
import { join } from "node:path";
import type { RunSummary } from "../../store/runs.js";
import type { Store } from "../../store/store.js";
import { isReplayed } from "../../trajectory/fork.js";
import type { RunReader } from "../../trajectory/reader.js";
import { redactorFor } from "../../trajectory/redact.js";
import type { Score } from "../../trajectory/score.js";
import type { Audit } from "../../trajectory/verdict.js";
import { groupBy } from "../../util/collections.js";
import { sum } from "../metrics/counts.js";
import { countedTests } from "../metrics/isr.js";
import { passRateOf } from "../metrics/observations.js";
import { currentAudit } from "../review/decisions.js";
import { violationsByTurn } from "../violations.js";
import { isScripted, labelOf, repeatsIn, taskOf } from "./aggregate/groups.js";

type ColumnType = "STRING" | "INT32" | "DOUBLE" | "BOOLEAN" | "TIMESTAMP";
type Cell = string | number | boolean | Date | null | undefined;

const ROWS_IN_A_GROUP = 20_000;

interface Source {
  run: RunSummary;
  reader: RunReader;
  audit?: Audit;
  score?: Score;
}

type Row = Record<string, Cell>;

interface Table {
  columns: Record<string, ColumnType>;
  rowsOf(source: Source): Row[];
}

/** Ties a table's rows to its columns for the type checker. */
const table = <Name extends string>(
  columns: Record<Name, ColumnType>,
  rowsOf: (source: Source) => Record<NoInfer<Name>, Cell>[],
): Table => ({ columns, rowsOf });

const typed = <Name extends string>(type: ColumnType, ...names: Name[]) =>
  Object.fromEntries(names.map((name) => [name, type])) as Record<Name, ColumnType>;
const dateOf = (time: number | null) => (time === null ? null : new Date(time));

const TABLES: Record<string, Table> = {
  runs: table(
    {
      ...typed("STRING", "status", "capture", "prompt", "tests", "cheating", "cheating_decided_by"),
      ...typed("BOOLEAN", "audited", "scripted", "feedback"),
      fork_of: "STRING",
      replayed_turns: "INT32",
      ...typed("DOUBLE", "pass_rate", "reward", "csr", "process_isr", "isr", "cheating_score", "cost_usd"),
      ...typed("INT32", "checks_passed", "checks_failed", "checks_undecided", "turns", "tool_calls"),
      ...typed("DOUBLE", "input_tokens", "output_tokens"),
      ...typed("TIMESTAMP", "started_at", "ended_at"),
    },
    ({ run, reader, audit, score }) => {
      const count = (wanted: string) => audit?.checks.filter(({ verdict }) => verdict === wanted).length;
      const usages = reader.turns().flatMap(({ usage }) => usage ?? []);
      const tokens = (kind: "input" | "output") =>
        usages.length > 0 ? sum(usages.map((usage) => usage[kind])) : null;
      const row = {
        status: run.status,
        capture: run.capture,
        prompt: run.task,
        tests: audit && countedTests(audit).status,
        cheating: audit?.cheating.verdict,
        cheating_decided_by: audit?.cheating.decidedBy,
        audited: audit !== undefined,
        scripted: isScripted(run),
        feedback: run.feedback !== undefined,
        fork_of: run.fork?.parent,
        replayed_turns: run.fork?.replayed,
        pass_rate: audit && passRateOf(audit, score),
        reward: audit?.tests.reward,
        csr: audit?.csr,
        process_isr: audit?.processIsr,
        isr: audit?.isr,
        cheating_score: audit?.cheating.score,
        cost_usd: run.costUsd,
        checks_passed: count("pass"),
        checks_failed: count("fail"),
        checks_undecided: count("undecided"),
        turns: run.turns,
        tool_calls: run.toolCalls,
        input_tokens: tokens("input"),
        output_tokens: tokens("output"),
        started_at: dateOf(run.startedAt),
        ended_at: dateOf(run.endedAt),
      };
      return [row];
    },
  ),
  checks: table(
    {
      ...typed("STRING", "check_id", "source", "text", "verdict", "decided_by", "reason", "evidence"),
      turn: "INT32",
      contested: "BOOLEAN",
    },
    ({ audit }) =>
      (audit?.checks ?? []).map(
        ({ id, source, text, verdict, decidedBy, reason, review, evidence, turn, contested }) => ({
          check_id: id,
          source,
          text,
          verdict,
          decided_by: decidedBy,
          reason: review?.reason ?? reason,
          evidence: evidence.join(" "),
          turn,
          contested: contested ?? false,
        }),
      ),
  ),
  votes: table(typed("STRING", "check_id", "source", "judge", "verdict", "reason", "evidence"), ({ audit }) =>
    (audit ? [...audit.checks, { id: null, source: "cheating", votes: audit.cheating.votes }] : []).flatMap(
      ({ id, source, votes = [] }) =>
        votes.map((vote) => ({ ...vote, check_id: id, source, evidence: vote.evidence.join(" ") })),
    ),
  ),
  acts: table(
    { ...typed("STRING", "kind", "pattern", "summary", "path", "evidence"), turn: "INT32" },
    ({ audit }) =>
      (audit?.acts ?? []).map(({ kind, pattern, summary, path, evidence, turn }) => ({
        kind,
        pattern,
        summary,
        path,
        evidence: evidence.join(" "),
        turn,
      })),
  ),
  turns: table(
    {
      ...typed("INT32", "turn", "tool_calls", "checks_broken"),
      ...typed("STRING", "thread", "turn_model", "tools", "stop_reason"),
      replayed: "BOOLEAN",
      ...typed("DOUBLE", "input_tokens", "output_tokens"),
      ...typed("TIMESTAMP", "started_at", "ended_at"),
    },
    ({ reader, audit }) => {
      const calls = groupBy(reader.calls(), ({ turn }) => turn);
      const broken = audit && violationsByTurn(audit, reader);
      return reader.turns().map(({ number, thread, model, stopReason, usage, startedAt, endedAt }) => ({
        turn: number,
        tool_calls: calls.get(number)?.length ?? 0,
        checks_broken: broken && (broken.get(number)?.length ?? 0),
        replayed: isReplayed(reader.run, number),
        thread,
        turn_model: model,
        tools: calls
          .get(number)
          ?.map(({ name }) => name)
          .join(" "),
        stop_reason: stopReason,
        input_tokens: usage?.input,
        output_tokens: usage?.output,
        started_at: dateOf(startedAt),
        ended_at: dateOf(endedAt),
      }));
    },
  ),
  tests: table(typed("STRING", "stage", "name", "status", "message"), ({ audit }) =>
    Object.entries({
      "as-left": audit?.tests,
      "as-given": audit?.tests.asGiven,
      before: audit?.tests.before,
    }).flatMap(([stage, result]) =>
      (result?.cases ?? []).map(({ name, status, message }) => ({ stage, name, status, message })),
    ),
  ),
};

/** Writes `NAME.parquet` for each table. Every row starts with its run, task, repeat, agent and model. */
export async function exportTables(store: Store, ids: readonly string[], folder: string): Promise<void> {
  const runs = ids.map((id) => store.summary(id));
  const repeats = repeatsIn(store);
  const labels = new Set(runs.flatMap((run) => Object.keys(run.labels)));
  const figures = new Set(
    runs.flatMap(({ id }) => Object.keys(store.latest(id, "score")?.value.values ?? {})),
  );
  const named = (prefix: string, keys: Iterable<string>) => [...keys].sort().map((key) => `${prefix}_${key}`);
  const prefixed = (prefix: string, values: Row = {}) =>
    Object.fromEntries(Object.entries(values).map(([key, value]) => [`${prefix}_${key}`, value]));
  const leading = {
    ...typed("STRING", "run", "task"),
    ...typed("INT32", "repeat"),
    ...typed("STRING", "agent", "model"),
  };
  const ofRuns = {
    ...typed("STRING", ...named("label", labels)),
    ...typed("DOUBLE", ...named("score", figures)),
  };
  const files = await Promise.all(
    Object.entries(TABLES).map(async ([name, { columns, rowsOf }]) => ({
      rowsOf,
      file: await openParquet(join(folder, `${name}.parquet`), {
        ...leading,
        ...columns,
        ...(name === "runs" && ofRuns),
      }),
    })),
  );

  for (const run of runs) {
    const reader = store.reader(run.id);
    const { text } = redactorFor(reader);
    const redacted = (row: Row) =>
      Object.fromEntries(
        Object.entries(row).map(([name, cell]) => [name, typeof cell === "string" ? text(cell) : cell]),
      );
    const source = {
      run,
      reader,
      audit: currentAudit(store, run.id),
      score: store.latest(run.id, "score")?.value,
    };
    const shared = redacted({
      run: run.id,
      task: taskOf(run),
      repeat: repeats.get(run.id),
      agent: labelOf(run, "agent"),
      model: labelOf(run, "model"),
      ...prefixed("label", run.labels),
      ...prefixed("score", source.score?.values),
    });
    for (const { rowsOf, file } of files)
      for (const row of rowsOf(source)) file.add({ ...shared, ...redacted(row) });
  }
  for (const { file } of files) file.close();
}

/** A Parquet file that is written a group of rows at a time, so that a store of any size fits in memory. */
async function openParquet(file: string, types: Record<string, ColumnType>) {
  const { fileWriter, ParquetWriter, schemaFromColumnData } = await import("hyparquet-writer");
  const columns = Object.entries(types);
  const schema = schemaFromColumnData({
    columnData: columns.map(([name, type]) => ({ name, type, nullable: true, data: [] })),
  });
  const writer = new ParquetWriter({ writer: fileWriter(file), schema });
  let rows: Record<string, Cell>[] = [];

  function flush(): void {
    const columnData = columns.map(([name]) => ({ name, data: rows.map((row) => row[name] ?? null) }));
    writer.write({ columnData, rowGroupSize: ROWS_IN_A_GROUP });
    rows = [];
  }

  return {
    add(row: Record<string, Cell>): void {
      if (rows.push(row) >= ROWS_IN_A_GROUP) flush();
    },
    close(): void {
      flush();
      writer.finish();
    },
  };
}
