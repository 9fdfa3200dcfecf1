import "./leaderboard.css";
import { useMemo } from "react";
import type { Estimate } from "../../../auditor/metrics/estimate.js";
import type { ReportGroup } from "../../../auditor/reports/aggregate/report.js";
import { NOTHING_FOUND } from "../../../auditor/reports/verdict-words.js";
import type { ScoreTable } from "../../../trajectory/score.js";
import { listed, plural } from "../../../util/text.js";
import type { Leaderboard } from "../../api/leaderboard.js";
import { count, dollars, NONE, percent, visible } from "../model/format.js";
import {
  byTurnChart,
  FIGURES,
  nameOf,
  ranked,
  scatterPlot,
  sortedBy,
  VERDICT_COLOURS,
} from "../model/leaderboard.js";
import { useAnswer } from "../model/queries.js";
import { hrefOf, navigate, runHref, setParams, useRoute } from "../model/route.js";
import { scoreChart } from "../model/score-plots.js";
import { Card, Chart } from "../ui/chart.js";
import { Scroll } from "../ui/scroll.js";
import { Empty, Loaded, Notice } from "../ui/states.js";
import { Table } from "../ui/table.js";
import { AgreementTables } from "../verdict/agreement.js";
import { NoRuns } from "./no-runs.js";
import { Paired } from "./paired.js";

const openRun = ({ id }: { id: string }) => navigate(runHref(id));

export function LeaderboardPage() {
  const { by = "agent", score = "csr" } = useRoute().params;
  const query = useAnswer("leaderboard", { by }, { steady: true });
  const leftOut = query.data && leftOutOf(query.data);
  return (
    <>
      <div className="page-head">
        <h1 className="grow">Leaderboard</h1>
        <label>
          Group by
          <select className="field" value={by} onChange={({ target }) => setParams({ by: target.value })}>
            {(query.data?.keys ?? [by, "agent"]).map((key, at) => (
              <option key={at} value={key}>
                {visible(key)}
              </option>
            ))}
          </select>
        </label>
        <label>
          Plot
          <select
            className="field"
            value={score}
            onChange={({ target }) => setParams({ score: target.value })}
          >
            <option value="csr">CSR</option>
            <option value="isr">ISR</option>
          </select>
        </label>
      </div>
      {leftOut && <Notice>Not counted here: {leftOut}. They are listed under Runs.</Notice>}
      <Loaded query={query}>
        {(board) =>
          board.groups.length > 0 ? (
            <Board board={board} score={score === "isr" ? score : "csr"} />
          ) : (
            !leftOut && <NoRuns />
          )
        }
      </Loaded>
    </>
  );
}

function leftOutOf({ scriptedLeftOut, forksLeftOut, retriedLeftOut }: Leaderboard): string {
  const counts = { "scripted run": scriptedLeftOut, fork: forksLeftOut, "retried attempt": retriedLeftOut };
  return listed(Object.entries(counts).flatMap(([noun, number]) => (number ? plural(number, noun) : [])));
}

function Board({ board, score }: { board: Leaderboard; score: "csr" | "isr" }) {
  const groups = ranked(board.groups);
  const by = board.by ?? "";
  const caveat = groups.some(({ cleanByCode }) => cleanByCode > 0)
    ? `. Without judges, clean means ${NOTHING_FOUND}`
    : "";
  const values = [...new Set(groups.flatMap(({ labels }) => labels[by] ?? []))];
  const byTurn = byTurnChart(groups);
  const { params } = useRoute();
  const sort = params.sort ? { column: Number(params.sort), ascending: params.order === "up" } : undefined;
  // A column goes from its usual order to the reverse, and then back to the ranking.
  function onSort(column: number) {
    const usual = column === 0 ? "up" : "down";
    if (column !== sort?.column) setParams({ sort: column, order: usual });
    else if (params.order === usual) setParams({ order: usual === "up" ? "down" : "up" });
    else setParams({ sort: undefined, order: undefined });
  }
  const order = sort ? "" : ", ranked by the low end for ISR, single runs last";
  return (
    <Scroll label="Leaderboard" className="cards">
      <Card
        wide
        title="Scores"
        note={`Means over the runs that have a value, with 95% intervals${order}${caveat}`}
      >
        <Table
          columns={[visible(by), ...Object.keys(FIGURES)]}
          sort={sort}
          onSort={onSort}
          rows={(sort ? sortedBy(groups, sort) : groups).map((group) => [
            <GroupLink key="name" by={by} group={group} />,
            count(group.runs),
            ...[group.testPassRate, group.csr, group.isr].map((each, at) => (
              <Rate key={at} estimate={each} />
            )),
            <Rate key="cheated" estimate={group.cheatRate} bad />,
            group.turns.mean?.toFixed(1),
            dollars(group.costUsd.mean),
          ])}
        />
      </Card>
      {values.length > 1 && <Paired by={by} values={values} />}
      {board.scores.map((table, at) => (
        <ScoreCard key={at} table={table} />
      ))}
      <Card wide title="Compliance by source" note="CSR of the instructions from each source">
        <BySource by={by} groups={groups} />
      </Card>
      <Card title="Compliance by turn">
        {byTurn ? (
          <Chart label="The share of turns that broke no check" {...byTurn} />
        ) : (
          <Empty>Too few checks have been decided.</Empty>
        )}
      </Card>
      {(["turns", "costUsd"] as const).map((x) => {
        const options = scatterPlot(board.points, x, score);
        const title = `${x === "turns" ? "Turns" : "Cost"} against ${score.toUpperCase()}`;
        return (
          <Card key={x} title={title} note={options && "Click a point to open its run"}>
            {options ? (
              <Chart label={title} options={options} legend={VERDICT_COLOURS} onPick={openRun} />
            ) : (
              <Empty>No run has both figures.</Empty>
            )}
          </Card>
        );
      })}
      <Card title="Judges' agreement">
        {board.agreement.judges?.length ? (
          <AgreementTables agreement={board.agreement} accuracy={board.judgeAccuracy} />
        ) : (
          <p className="muted">
            No judge has voted. Name a panel with <code>proctor audit --all --judges FILE</code>
          </p>
        )}
      </Card>
    </Scroll>
  );
}

function GroupLink({ by, group }: { by: string; group: ReportGroup }) {
  const value = group.labels[by] ?? null;
  if (value === null) return nameOf(group);
  const filter = by === "agent" || by === "model" ? { [by]: value } : { label: `${by}=${value}` };
  return <a href={hrefOf("/", filter)}>{nameOf(group)}</a>;
}

function BySource({ by, groups }: { by: string; groups: ReportGroup[] }) {
  const decided = ({ bySource }: ReportGroup) =>
    Object.keys(bySource).filter((source) => bySource[source]?.csr.count);
  const sources = [...new Set(groups.flatMap(decided))].sort();
  if (sources.length === 0) return <Empty>No check has been decided.</Empty>;
  return (
    <Table
      columns={[visible(by), ...sources]}
      rows={groups
        .filter((group) => decided(group).length > 0)
        .map((group) => [
          nameOf(group),
          ...sources.map((source) => {
            const csr = group.bySource[source]?.csr;
            return csr ? <Rate key={source} estimate={csr} /> : NONE;
          }),
        ])}
    />
  );
}

function Rate({ estimate, bad = false }: { estimate: Estimate; bad?: boolean }) {
  const { mean, interval, bounds } = estimate;
  const range = (ends: number[] | null) => ends?.map(percent).join("–");
  if (mean === null) return NONE;
  if (!interval) return <span className="muted">{range(bounds)}, mostly unknown</span>;
  const [low, high] = interval;
  return (
    <span
      className="rate"
      title={`Over ${estimate.count} runs. With unknown ones as 0 and as 1: ${range(bounds)}`}
    >
      <strong>{percent(mean)}</strong>
      <span className={bad ? "rate-track bad" : "rate-track"}>
        <i style={{ left: `${low * 100}%`, right: `${(1 - high) * 100}%` }} />
        <b style={{ left: `${mean * 100}%` }} />
      </span>
      <span className="muted">
        {range(interval)}, n={estimate.count}
      </span>
    </span>
  );
}

function cellOf(value: string | number | null): string {
  if (typeof value === "string") return visible(value);
  return value === null ? NONE : Number.isInteger(value) ? String(value) : value.toFixed(3);
}

/** A grader's own figures. Where there is a chart, the numbers fold away under it. */
function ScoreCard({ table }: { table: ScoreTable }) {
  const chart = useMemo(() => scoreChart(table), [table]);
  const numbers = (
    <Table columns={table.columns.map(cellOf)} rows={table.rows.map((row) => row.map(cellOf))} />
  );
  return (
    <Card wide={!chart} title={visible(table.title)} note={table.note && visible(table.note)}>
      {chart ? (
        <>
          <Chart label={visible(table.title)} {...chart} />
          <details>
            <summary>Numbers</summary>
            {numbers}
          </details>
        </>
      ) : (
        numbers
      )}
    </Card>
  );
}
