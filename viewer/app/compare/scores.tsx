import type { Activity } from "../../../auditor/metrics/activity/activity.js";
import { oneLine } from "../../../util/text.js";
import { identityOf } from "../../record/describe.js";
import { NONE } from "../model/format.js";
import { useAnswer } from "../model/queries.js";
import { titleOfItem } from "../model/review.js";
import { runHref } from "../model/route.js";
import { ActivityCharts, activityFigures } from "../run/activity.js";
import { scoreFigures } from "../run/scores.js";
import { Badge } from "../ui/badge.js";
import { Card } from "../ui/chart.js";
import { Scroll } from "../ui/scroll.js";
import { Loaded } from "../ui/states.js";
import { Table } from "../ui/table.js";
import type { Side, Sides } from "./sides.js";

export function ScoresView({ sides: [a, b] }: { sides: Sides }) {
  const [ofA, ofB] = [useAnswer("activity", { run: a.run.id }), useAnswer("activity", { run: b.run.id })];
  return (
    <Loaded query={ofA}>
      {(first) => (
        <Loaded query={ofB}>
          {(second) => (
            <Scores
              sides={[
                { ...a, activity: first },
                { ...b, activity: second },
              ]}
            />
          )}
        </Loaded>
      )}
    </Loaded>
  );
}

function Scores({ sides }: { sides: (Side & { activity: Activity })[] }) {
  const figures = sides.map((side) => [
    ...scoreFigures(side.verdict),
    ...activityFigures(side, side.activity),
  ]);
  const items = new Map(
    sides.flatMap(({ verdict }) => verdict.items.slice(1).map((item) => [item.key, item])),
  );
  const verifying = sides.some(({ verdict }) => verdict.verifying);
  const last = Math.max(...sides.map(({ turns }) => turns.length - 1));
  return (
    <Scroll label="Comparison" className="cards comparison">
      <Card title="Figures">
        <Table
          columns={["Figure", "A", "B"]}
          rows={[
            ["Agent", ...sides.map(({ run }) => oneLine(identityOf(run).join(" · "), 60))],
            ...(figures[0] ?? []).map(({ name }, at) => [name, ...figures.map((side) => side[at]?.value)]),
          ]}
        />
      </Card>
      <Card
        title="Findings and checks"
        note={verifying ? "Verifying the records…" : items.size === 0 && "Neither run has any"}
      >
        {!verifying && items.size > 0 && (
          <Scroll label="Findings and checks of both runs" className="compared-items">
            <Table
              columns={["Item", "A", "B"]}
              rows={[...items].map(([key, item]) => [
                titleOfItem(item),
                ...sides.map((side) => <Outcome key={side.name} side={side} item={key} />),
              ])}
            />
          </Scroll>
        )}
      </Card>
      {sides.map(({ name, run, activity }) => (
        <section key={name} className="stack" aria-label={`Charts of ${name}`}>
          <h2>
            {name}: {run.id}
          </h2>
          <ActivityCharts activity={activity} last={last} scaledTo={sides.map((side) => side.activity)} />
        </section>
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
