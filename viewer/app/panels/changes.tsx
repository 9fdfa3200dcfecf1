import "./changes.css";
import type { FileChange } from "../../record/files.js";
import { ACTOR_NAMES, visible } from "../model/format.js";
import { usePages } from "../model/queries.js";
import { setParams } from "../model/route.js";
import { selectTurn, useRun } from "../model/selection.js";
import { Badge } from "../ui/badge.js";
import { VirtualList } from "../ui/scroll.js";
import { Empty, Loaded } from "../ui/states.js";
import { Diff } from "./diff.js";

export function Changes({ brief = false }) {
  const { run, overview, selection } = useRun();
  const { from, turn } = selection;
  const last = overview.turns.length - 1;
  const query = usePages("changes", { run, from, to: turn });
  return (
    <div className="pane">
      <div className={brief ? "toolbar heading" : "toolbar"}>
        {brief && <h2>Changes</h2>}
        <TurnField
          label="From turn"
          value={from}
          max={last}
          onChange={(value) => setParams({ from: value })}
        />
        <TurnField label="to turn" value={turn} max={last} onChange={selectTurn} />
        <span className="grow" />
        {from === Math.max(turn - 1, 0) ? (
          <button
            type="button"
            className="link"
            onClick={() => setParams({ from: 0, turn: last, call: undefined })}
          >
            Whole run
          </button>
        ) : (
          <button type="button" className="link" onClick={() => setParams({ from: undefined })}>
            This turn only
          </button>
        )}
      </div>
      <Loaded query={query}>{({ items }) => <ChangedFiles changes={items} more={query.more} />}</Loaded>
    </div>
  );
}

function TurnField(props: { label: string; value: number; max: number; onChange(turn: number): void }) {
  const { label, onChange, ...input } = props;
  return (
    <label>
      {label}
      <input
        type="number"
        className="field turn-field"
        min={0}
        {...input}
        onChange={({ target }) => onChange(Math.max(Math.trunc(target.valueAsNumber) || 0, 0))}
      />
    </label>
  );
}

function ChangedFiles({ changes, more }: { changes: FileChange[]; more?: () => unknown }) {
  const { run, overview, selection } = useRun();
  const selected =
    changes.find(({ event }) => event !== undefined && event === selection.event) ??
    changes.find(({ path }) => path === selection.path) ??
    changes[0];
  if (!selected) {
    const shared = overview.turns[selection.turn]?.thread && selection.from === selection.turn - 1;
    if (overview.snapshots.length === 0) return <Empty>This run has no snapshots of its files.</Empty>;
    return (
      <Empty>{shared ? "A sub-agent's edits show in the turn that started it." : "No files changed."}</Empty>
    );
  }
  return (
    <>
      <VirtualList
        label="Changed files"
        className="changed-files"
        items={changes}
        rowHeight={26}
        reveal={changes.indexOf(selected)}
        more={more}
      >
        {(change) => <ChangeRow change={change} selected={change === selected} />}
      </VirtualList>
      <Diff key={`${selected.path} ${selected.event}`} change={selected} runs={[run, run]} />
    </>
  );
}

function ChangeRow({ change, selected }: { change: FileChange; selected: boolean }) {
  const { path, before, after, actors, event } = change;
  const status = before ? (after ? "modified" : "deleted") : "created";
  const modes = [before, after].map((node) =>
    node?.type === "file" ? (node.mode & 0o7777).toString(8) : undefined,
  );
  return (
    <button type="button" className="row" aria-current={selected} onClick={() => setParams({ path, event })}>
      <span className={`change-status ${status}`}>{status}</span>
      <code className="clip grow">{visible(path)}</code>
      {modes.every(Boolean) && modes[0] !== modes[1] && <Badge>mode {modes.join(" → ")}</Badge>}
      {event && (
        <Badge tone="warn" title={`Written by ${event}. No snapshot holds these contents.`}>
          short-lived version
        </Badge>
      )}
      {actors.some((actor) => actor !== "agent") && (
        <Badge tone="accent">{actors.map((actor) => ACTOR_NAMES[actor]).join(" and ")}</Badge>
      )}
    </button>
  );
}
