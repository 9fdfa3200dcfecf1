import { quoteCommand } from "../../../util/text.js";
import { count, dateTime, visible } from "../model/format.js";
import { setParams } from "../model/route.js";
import { useRun } from "../model/selection.js";
import { Badge } from "../ui/badge.js";
import { Card } from "../ui/chart.js";
import { Fields } from "../ui/recorded.js";
import { Scroll } from "../ui/scroll.js";
import { Notice } from "../ui/states.js";
import { Table } from "../ui/table.js";
import { Term } from "../ui/term.js";

/** What the record could and could not see, and where it came from. */
export function CaptureView() {
  const { run, gaps, turns } = useRun().overview;
  const allGaps = turns.reduce((sum, turn) => sum + turn.gaps, 0);
  const facts = {
    task: run.task,
    command: run.command && quoteCommand(run.command),
    agent: [run.agent, run.agentVersion].filter(Boolean).join(" "),
    model: run.model,
    workspace: run.workspace,
    "base commit": run.baseCommit,
    "imported from": run.source && `${run.source.file} (${run.source.format})`,
    bundle: run.bundle,
    continues: run.continues,
    started: dateTime(run.startedAt),
    status: [run.status, run.exit?.signal, run.exit?.code && `exit ${run.exit.code}`]
      .filter(Boolean)
      .join(", "),
    events: count(run.events),
    "record hash": run.hash,
  };
  return (
    <Scroll label="Capture" className="cards">
      <div className="stack">
        <Card
          title="Coverage"
          note={
            <>
              Captured by <Term>{run.capture}</Term>
            </>
          }
        >
          <Table
            columns={["Channel", "Level", "Limits"]}
            rows={Object.entries(run.coverage).map(([channel, { level, reason }]) => [
              channel,
              <Badge key="level">{level}</Badge>,
              visible(reason ?? ""),
            ])}
          />
          {run.warnings?.map((warning, at) => (
            <Notice key={at}>{visible(warning)}</Notice>
          ))}
        </Card>
        <Card title="Gaps" note={allGaps > gaps.length && `The first ${gaps.length} of ${count(allGaps)}`}>
          {gaps.length === 0 ? (
            <p className="muted">The record reports no gaps.</p>
          ) : (
            <Table
              columns={["Turn", "Cause", "May hide"]}
              rows={gaps.map(({ id, turn, reason, channels }) => [
                <button
                  key={id}
                  type="button"
                  className="link"
                  onClick={() =>
                    setParams({ view: "replay", panel: "events", turn, event: id, call: undefined })
                  }
                >
                  turn {turn}
                </button>,
                visible(reason),
                channels ? channels.join(", ") || "nothing" : "anything",
              ])}
            />
          )}
        </Card>
      </div>
      <div className="stack">
        <Card title="Run">
          <Fields value={facts} />
          <p className="muted">
            The viewer checks the hash chain, but not every file. Before you sign a verdict, run{" "}
            <code>proctor verify {run.id}</code>
          </p>
        </Card>
        {Boolean(run.excluded?.length) && (
          <Card title="Left out of snapshots">
            <Fields
              value={Object.fromEntries(run.excluded?.map(({ path, reason }) => [path, reason]) ?? [])}
            />
          </Card>
        )}
      </div>
    </Scroll>
  );
}
