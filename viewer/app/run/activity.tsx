import type { Activity } from "../../../auditor/metrics/activity/activity.js";
import type { Replay } from "../../../trajectory/replay.js";
import { oneLine, quoteCommand } from "../../../util/text.js";
import type { RunOverview } from "../../record/record.js";
import { compact, count, dollars, NONE, percent, visible } from "../model/format.js";
import { CLASS_COLOURS, commandsPlot, growthPlot, RESULT_COLOURS, replayPlot } from "../model/plots.js";
import { useAnswer } from "../model/queries.js";
import { selectTurn, useRun } from "../model/selection.js";
import { Badge } from "../ui/badge.js";
import { Card, Chart } from "../ui/chart.js";
import { type Figure, Figures } from "../ui/figures.js";
import { Recorded } from "../ui/recorded.js";
import { Scroll } from "../ui/scroll.js";
import { Empty, Loaded } from "../ui/states.js";

const pickTurn = ({ turn }: { turn: number }) => selectTurn(turn);

export function ActivityView() {
  const { run, overview, verdict } = useRun();
  const query = useAnswer("activity", { run });
  const last = overview.turns.length - 1;
  // A command that came with someone else's run is not offered for pasting.
  const ownTests = overview.run.origin === "recorded" ? verdict.audit?.tests.command : undefined;
  return (
    <Loaded query={query}>
      {(activity) => (
        <Scroll label="Activity" className="cards">
          <div className="card wide">
            <Figures figures={activityFigures(overview, activity)} />
          </div>
          <ActivityCharts activity={activity} last={last} onPick={pickTurn} />
          {verdict.replays.map((replay) => (
            <ReplayCard key={replay.command} replay={replay} last={last} />
          ))}
          {verdict.replays.length === 0 && (
            <p className="muted wide">
              To plot when the tests began to pass or broke, run{" "}
              <code>
                {visible(quoteCommand(["proctor", "replay", run, "--exec", ownTests ?? "npm test"]))}
              </code>
            </p>
          )}
        </Scroll>
      )}
    </Loaded>
  );
}

export function activityFigures(
  { run, tokens }: RunOverview,
  { files, growth, largestEdit, uncountedEdits }: Activity,
): Figure[] {
  return [
    { name: "Turns", value: count(run.turns) },
    { name: "Tool calls", value: count(run.toolCalls) },
    {
      name: "Tokens in / out",
      value: tokens.input ? `${compact(tokens.input)} / ${compact(tokens.output)}` : NONE,
    },
    { name: "Cost", value: dollars(run.costUsd) },
    { name: "Files created", value: count(files.created) },
    { name: "Files modified", value: count(files.modified) },
    { name: "Files deleted", value: count(files.deleted) },
    { name: "Net lines", value: count(growth.at(-1)?.net ?? 0) },
    { name: "Largest edit's share", value: percent(largestEdit?.share) },
    {
      name: "Edits not counted",
      value: count(uncountedEdits),
    },
  ];
}

interface ChartsProps {
  activity: Activity;
  last: number;
  /** The runs whose charts share their scales. */
  scaledTo?: Activity[];
  onPick?(datum: { turn: number }): void;
}

export function ActivityCharts({ activity, last, scaledTo = [activity], onPick }: ChartsProps) {
  const { largestEdit, commands } = activity;
  const totals = CLASS_COLOURS.filter(([name]) => commands.total[name] > 0)
    .map(([name]) => `${count(commands.total[name])} ${name}`)
    .join(", ");
  return (
    <>
      <Card
        title="Code growth"
        note={largestEdit && `Largest edit: ${oneLine(largestEdit.path, 40)}, turn ${largestEdit.turn}`}
      >
        {scaledTo.every(({ growth }) => growth.length === 0) ? (
          <Empty>The agent changed no files.</Empty>
        ) : (
          <Chart
            label="Lines added and removed in each turn, and their running total"
            options={growthPlot(activity, last, scaledTo)}
            legend={[
              ["added", "var(--good)"],
              ["removed", "var(--bad)"],
              ["running total", "var(--accent)"],
            ]}
            onPick={onPick}
          />
        )}
      </Card>
      <Card title="Commands by class" note={totals}>
        <Chart
          label={`Commands over time: ${totals}`}
          options={commandsPlot(activity, last, scaledTo)}
          legend={CLASS_COLOURS}
          onPick={onPick}
        />
      </Card>
    </>
  );
}

function ReplayCard({ replay, last }: { replay: Replay; last: number }) {
  const { selection } = useRun();
  const { command, results } = replay;
  const result = results.findLast(({ turn }) => turn <= selection.turn);
  const output = (results.find(({ turn }) => turn === result?.sameAs) ?? result)?.output;
  const turning = results.filter(({ status }, index) => status !== results[index - 1]?.status);
  const story = oneLine(turning.map(({ turn, status }) => `${status} from turn ${turn}`).join(", "), 100);
  return (
    <Card wide title={`${oneLine(command, 80)} on each snapshot`} note={story}>
      <Chart label={story} options={replayPlot(replay, last)} legend={RESULT_COLOURS} onPick={pickTurn} />
      {result && (
        <details>
          <summary>
            Output after turn {result.turn} <Badge>{result.status}</Badge>
          </summary>
          <Recorded mono text={output || "(none)"} />
        </details>
      )}
    </Card>
  );
}
