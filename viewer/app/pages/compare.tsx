import "./compare.css";
import { Fragment } from "react";
import { oneLine } from "../../../trajectory/text.js";
import { titleOf } from "../../record/describe.js";
import { NONE } from "../model/format.js";
import { useAnswer, usePages } from "../model/queries.js";
import { titleOfItem } from "../model/review.js";
import { runHref, setParams, useRoute } from "../model/route.js";
import { ActivityCharts, activityFigures } from "../run/activity.js";
import { scoreFigures } from "../run/scores.js";
import { Badge } from "../ui/badge.js";
import { Card } from "../ui/chart.js";
import { Scroll } from "../ui/scroll.js";
import { Empty, Failure, Loaded } from "../ui/states.js";
import { Table } from "../ui/table.js";

const TURNS_LISTED = 200;

type Side = NonNullable<ReturnType<typeof useSide>["data"]>;

export function ComparePage() {
  const { params } = useRoute();
  const queue = usePages("queue", {});
  const runs = queue.data?.items ?? [];
  const ids = {
    a: params.a ?? runs[0]?.id,
    b: params.b ?? runs.find(({ id }) => id !== (params.a ?? runs[0]?.id))?.id,
  };
  const [a, b] = [useSide(ids.a), useSide(ids.b)];
  const error = a.error ?? b.error;
  return (
    <>
      <div className="page-head">
        <h1>Compare</h1>
        {(["a", "b"] as const).map((side) => (
          <RunPicker key={side} side={side} id={ids[side]} />
        ))}
      </div>
      {error && <Failure error={error} />}
      <Loaded query={queue}>
        {() =>
          a.data && b.data ? (
            <Comparison sides={[a.data, b.data]} />
          ) : (
            !ids.b && <Empty>Comparing takes two runs.</Empty>
          )
        }
      </Loaded>
    </>
  );
}

function RunPicker({ side, id = "" }: { side: "a" | "b"; id?: string }) {
  const search = useRoute().params[`${side}-search`];
  const runs = usePages("queue", { text: search }).data?.items ?? [];
  const name = `run ${side.toUpperCase()}`;
  return (
    <div className="inline grow run-picker">
      <span className="muted">{side.toUpperCase()}</span>
      <select
        className="field grow"
        aria-label={`Choose ${name}`}
        value={id}
        onChange={({ target }) => setParams({ [side]: target.value })}
      >
        {!runs.some((run) => run.id === id) && <option value={id}>{id}</option>}
        {runs.map((run) => (
          <option key={run.id} value={run.id}>
            {oneLine(`${run.id} · ${run.agent} · ${run.title}`, 90)}
          </option>
        ))}
      </select>
      <input
        type="search"
        className="field"
        aria-label={`Narrow the choices for ${name}`}
        placeholder="Narrow the list"
        value={search ?? ""}
        onChange={({ target }) => setParams({ [`${side}-search`]: target.value })}
      />
    </div>
  );
}

function useSide(run: string | undefined) {
  const params = run === undefined ? undefined : { run };
  const overview = useAnswer("overview", params);
  const verdict = useAnswer("verdict", params);
  const activity = useAnswer("activity", params);
  return {
    error: overview.error ?? verdict.error ?? activity.error,
    data: overview.data &&
      verdict.data &&
      activity.data && { ...overview.data, verdict: verdict.data, activity: activity.data },
  };
}

function Comparison({ sides }: { sides: Side[] }) {
  const figures = sides.map((side) => [
    ...scoreFigures(side.verdict.audit),
    ...activityFigures(side, side.activity),
  ]);
  const items = new Map(
    sides.flatMap(({ verdict }) => verdict.items.slice(1).map((item) => [item.key, item])),
  );
  const last = Math.max(...sides.map(({ turns }) => turns.length - 1));
  const turns = Array.from({ length: Math.min(last, TURNS_LISTED) }, (_, index) => index + 1);
  return (
    <Scroll label="Comparison" className="cards comparison">
      <Card title="Figures">
        <Table
          columns={["Figure", "A", "B"]}
          rows={[
            [
              "Run",
              ...sides.map(({ run }) => (
                <a key={run.id} href={runHref(run.id)} title={titleOf(run)}>
                  {run.id}
                </a>
              )),
            ],
            ...(figures[0] ?? []).map(({ name }, at) => [name, ...figures.map((side) => side[at]?.value)]),
          ]}
        />
      </Card>
      <div className="stack">
        <Card title="Findings and checks" note={items.size === 0 && "Neither run has any"}>
          <Table
            columns={["Item", "A", "B"]}
            rows={[...items].map(([key, item]) => [
              titleOfItem(item),
              ...sides.map((side) => <Outcome key={key} side={side} item={key} />),
            ])}
          />
        </Card>
        <Card title="Turn by turn" note={last > TURNS_LISTED && `The first ${TURNS_LISTED}`}>
          <Scroll label="Turns of both runs" className="compared-turns">
            {turns.map((turn) => (
              <Fragment key={turn}>
                <span className="muted">{turn}</span>
                {sides.map(({ run, turns: rows }, at) =>
                  rows[turn] ? (
                    <a key={at} className="clip" href={runHref(run.id, { view: "replay", turn })}>
                      {rows[turn].summary || NONE}
                    </a>
                  ) : (
                    <span key={at} />
                  ),
                )}
              </Fragment>
            ))}
          </Scroll>
        </Card>
      </div>
      {sides.map(({ run, activity }, at) => (
        <div key={at} className="stack">
          <h2>
            {at === 0 ? "A" : "B"}: {run.id}
          </h2>
          <ActivityCharts activity={activity} last={last} />
        </div>
      ))}
    </Scroll>
  );
}

function Outcome({ side, item: key }: { side: Side; item: string }) {
  const item = side.verdict.items.find((candidate) => candidate.key === key);
  if (!item || item.on === "cheating") return NONE;
  return (
    <a href={runHref(side.run.id, { item: key })}>
      <Badge>
        {item.on === "check" ? item.check.verdict : (item.finding.review?.verdict ?? item.finding.stage)}
      </Badge>
    </a>
  );
}
