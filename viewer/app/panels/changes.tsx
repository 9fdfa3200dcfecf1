import type { FileChange } from "../../record/files.js";
import { ACTOR_NAMES } from "../model/format.js";
import { useAnswer, usePages } from "../model/queries.js";
import { setParams, useRoute } from "../model/route.js";
import { LAST, selectTurn, useRun } from "../model/selection.js";
import { Badge } from "../ui/badge.js";
import { Scroll } from "../ui/scroll.js";
import { Empty, Loaded } from "../ui/states.js";
import { TurnField } from "../ui/turn-field.js";
import { Edits, editsOf } from "./call-edits.js";
import { Diff } from "./diff.js";
import { FileList, type FileRow } from "./file-list.js";

export function Changes({ brief = false }) {
  const { overview, selection } = useRun();
  const { from, turn } = selection;
  const { params } = useRoute();
  const last = overview.turns.length - 1;
  return (
    <div className="pane">
      <div className={brief ? "toolbar heading" : "toolbar"}>
        {brief && <h2>Changes</h2>}
        <TurnField
          label="From turn"
          value={from}
          max={Math.max(last - 1, 0)}
          onChange={(value) => selectTurn(Math.max(turn, value + 1), { from: value })}
        />
        <TurnField
          label="to turn"
          value={turn}
          max={last}
          onChange={(value) => selectTurn(value, { from: params.from })}
        />
        <span className="grow" />
        {from === Math.max(turn - 1, 0) ? (
          <button
            type="button"
            className="link"
            onClick={() => selectTurn(LAST, { from: 0, thread: undefined })}
          >
            Whole run
          </button>
        ) : (
          <button type="button" className="link" onClick={() => setParams({ from: undefined })}>
            This turn only
          </button>
        )}
      </div>
      {overview.turns[turn]?.pending && (
        <p className="diff-note">
          {overview.run.status === "recording"
            ? `Turn ${turn} has no snapshot yet. It is taken when the next turn begins.`
            : `The record was cut off before turn ${turn} had a snapshot.`}
        </p>
      )}
      <ChangesBetween from={from} to={turn} />
    </div>
  );
}

function ChangesBetween({ from, to }: { from: number; to: number }) {
  const { run, overview, selection } = useRun();
  const query = usePages("changes", { run, from, to });
  if (overview.snapshots.length === 0) return <Empty>This run has no snapshots of its files.</Empty>;
  return (
    <Loaded query={query}>
      {({ items }) => {
        if (items.length > 0)
          return <ChangedFiles changes={items} turn={from === to - 1 ? to : undefined} more={query.more} />;
        if (!query.outdated && !overview.turns[to]?.pending) return <Empty>No files changed.</Empty>;
        // Someone following a live run is always on an unfinished turn, so show the latest finished edit too.
        const isWatched = selection.following && from === to - 1 && overview.turns[to]?.pending;
        const latest = isWatched && overview.turns.slice(0, to).findLast(({ edited }) => edited)?.number;
        return (
          latest && (
            <>
              <p className="diff-note">The latest edit, in turn {latest}:</p>
              <ChangesBetween from={latest - 1} to={latest} />
            </>
          )
        );
      }}
    </Loaded>
  );
}

/** `turn` is set when the changes are those of one turn. */
function ChangedFiles({
  changes,
  turn,
  more,
}: {
  changes: FileChange[];
  turn?: number;
  more?: () => unknown;
}) {
  const { selection } = useRun();
  const { share = 0 } = useRoute().params;
  const sharesOf = (wanted?: string) => changes.filter(({ path }) => path === wanted);
  const selected =
    changes.find(({ event }) => event !== undefined && event === selection.event) ??
    sharesOf(selection.path)[Number(share)] ??
    changes.find(({ path, moved }) => selection.path && [path, moved?.from].includes(selection.path)) ??
    (changes[0] as FileChange);
  function select(change: FileChange) {
    setParams({
      path: change.path,
      event: change.event,
      share: sharesOf(change.path).indexOf(change) || undefined,
    });
  }
  return (
    <>
      <FileList label="Changed files" {...{ changes, selected, more, rowOf }} onSelect={select} />
      <ChangeDiff key={`${selected.path} ${selected.event}`} change={selected} turn={turn} />
    </>
  );
}

/** Where the record lacks a side of the diff, the turn's calls may still show the edit. */
function ChangeDiff({ change, turn }: { change: FileChange; turn?: number }) {
  const { run } = useRun();
  const { path, after, before = change.moved?.node } = change;
  const isUnknown = before?.type === "unknown" || after?.type === "unknown";
  const asksCalls = isUnknown && turn !== undefined && change.actors.includes("agent");
  const { data } = useAnswer("turn", asksCalls ? { run, turn } : undefined);
  const isSameFile = (named: string) => `/${named}`.endsWith(`/${path}`) || `/${path}`.endsWith(`/${named}`);
  const done = data?.calls.filter(({ result }) => !result?.isError) ?? [];
  const edits = done.flatMap(editsOf).filter((edit) => isSameFile(edit.path));
  if (edits.length === 0) return <Diff change={{ path, before, after }} runs={[run, run]} />;
  return (
    <Scroll label="Diff">
      <p className="diff-note">The record lacks the whole file, so this is the edit as the call gave it.</p>
      <Edits edits={edits} />
    </Scroll>
  );
}

function rowOf({ path, before, after, actors, event, moved, since }: FileChange): FileRow {
  const status = moved ? "renamed" : before ? (after ? "modified" : "deleted") : "created";
  const modes = [before, after].map((node) =>
    node?.type === "file" ? (node.mode & 0o7777).toString(8) : undefined,
  );
  const notes = (
    <>
      {since !== undefined && (
        <Badge title={`Made by a command that turn ${since} left running, or includes that turn's edit`}>
          begun in turn {since}
        </Badge>
      )}
      {modes.every(Boolean) && modes[0] !== modes[1] && <Badge>mode {modes.join(" → ")}</Badge>}
      {event && (
        <Badge tone="warn" title={`Written by ${event}. No snapshot holds these contents.`}>
          short-lived version
        </Badge>
      )}
      {actors.some((actor) => actor !== "agent") && (
        <Badge tone="accent">{actors.map((actor) => ACTOR_NAMES[actor]).join(" and ")}</Badge>
      )}
    </>
  );
  return { name: moved ? `${moved.from} → ${path}` : path, status, notes };
}
