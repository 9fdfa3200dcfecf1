// What differs at one turn of each run: the workspaces after them, and what was said and called in them.
import { diffWordsWithSpace } from "diff";
import { Fragment, useMemo } from "react";
import type { TreeChange } from "../../../trajectory/tree.js";
import { plural } from "../../../util/text.js";
import type { AlignedTurns } from "../../compare/comparison.js";
import type { Position } from "../../compare/workspaces.js";
import { sentence, visible } from "../model/format.js";
import { useAnswer, usePages } from "../model/queries.js";
import { runHref, setParams, useRoute } from "../model/route.js";
import { Diff } from "../panels/diff.js";
import { FileList, type FileRow } from "../panels/file-list.js";
import { Recorded } from "../ui/recorded.js";
import { Scroll } from "../ui/scroll.js";
import { Empty, Loaded } from "../ui/states.js";
import { Tabs } from "../ui/tabs.js";
import { TurnField } from "../ui/turn-field.js";
import { idsOf, type Sides } from "./sides.js";

/** Two texts that differ in more words than this have too little in common for marks to help. */
const MOST_WORDS_MARKED = 600;
/** How much of a long shared stretch is shown at each end. */
const CONTEXT = 160;

interface PairProps {
  sides: Sides;
  at: Position;
  /** Absent for two turns that were not aligned with each other. */
  row?: AlignedTurns;
}

const FILES = { name: "files", label: "Files", View: Files };
const CALLS = { name: "calls", label: "Calls", View: Calls };

export function PairOfTurns(props: PairProps) {
  const { sides, at, row } = props;
  const { params } = useRoute();
  const onlyCalls = row && row.differences.length > 0 && !row.differences.includes("files");
  const panel = [FILES, CALLS].find(({ name }) => name === params.panel) ?? (onlyCalls ? CALLS : FILES);
  const ends = sides.map(({ turns }) => turns.length - 1);
  const moveTo = (turns: number[], name = panel.name) => setParams({ at: turns.join("-"), panel: name });
  return (
    <div className="pane">
      <div className="toolbar heading">
        <Tabs label="Panels" tabs={[FILES, CALLS]} current={panel} onSelect={(name) => moveTo(at, name)} />
        <span className="grow" />
        {sides.map(({ name }, side) => (
          <TurnField
            key={name}
            label={`Turn of ${name}`}
            value={at[side] ?? 0}
            max={ends[side] ?? 0}
            onChange={(turn) => moveTo(at.with(side, turn))}
          />
        ))}
        <button type="button" className="link" onClick={() => moveTo(ends, FILES.name)}>
          End of both
        </button>
      </div>
      <panel.View {...props} />
    </div>
  );
}

const unknownSide = ({ before, after }: TreeChange) =>
  [before, after].findIndex((node) => node?.type === "unknown");

function rowOf(change: TreeChange): FileRow {
  const row = { name: change.path, notes: <Modes {...change} /> };
  if (!change.before) return { ...row, status: "only in B", kind: "created" };
  if (!change.after) return { ...row, status: "only in A", kind: "deleted" };
  return { ...row, status: unknownSide(change) < 0 ? "differs" : "not known", kind: "modified" };
}

function Files({ sides, at, row }: PairProps) {
  const { a, b } = idsOf(sides);
  const query = usePages("differingFiles", { a, b, at });
  const { path = row?.path } = useRoute().params;
  const bare = sides.find(({ snapshots }) => snapshots.length === 0);
  if (bare) return <Empty>Run {bare.name} has no snapshots of its files.</Empty>;
  return (
    <Loaded query={query}>
      {({ items, total }) => {
        const selected =
          items.find((change) => change.path === path) ??
          items.find((change) => unknownSide(change) < 0) ??
          items[0];
        if (!selected) return <Empty>The records show no file that differs after these turns.</Empty>;
        const lacking = sides[unknownSide(selected)];
        return (
          <>
            <FileList
              label="Files that differ"
              changes={items}
              selected={selected}
              more={query.more}
              rowOf={rowOf}
              onSelect={({ path }) => setParams({ path })}
            />
            <p className="diff-note">
              {plural(total, "file")} in all. Lines with − are A's, and lines with + are B's.
            </p>
            {lacking ? (
              <Empty>The record of {lacking.name} does not hold this file's contents after this turn.</Empty>
            ) : (
              <Diff key={selected.path} change={selected} runs={[a, b]} />
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function Modes({ before, after }: TreeChange) {
  if (before?.type !== "file" || after?.type !== "file" || before.mode === after.mode) return null;
  return (
    <span className="muted">mode {[before, after].map(({ mode }) => mode.toString(8)).join(" → ")}</span>
  );
}

function Calls({ sides, at, row }: PairProps) {
  const query = useAnswer("turnTexts", { ...idsOf(sides), at });
  const shows = (side: number) => row?.only !== (side === 0 ? "b" : "a");
  return (
    <Loaded query={query}>
      {(texts) => (
        <Scroll label="Calls of both runs" className="stack turn-texts">
          {(["prompt", "calls", "results", "reply"] as const).map((part) => {
            const [a = "", b = ""] = texts.map((text, side) => (shows(side) ? text?.[part] : ""));
            return (a || b) && <Part key={part} title={sentence(part)} a={a} b={b} />;
          })}
          <p className="inline">
            {sides.map(
              ({ name, run }, side) =>
                shows(side) && (
                  <a key={name} href={runHref(run.id, { view: "replay", turn: at[side] })}>
                    Replay {name} at turn {at[side]}
                  </a>
                ),
            )}
          </p>
        </Scroll>
      )}
    </Loaded>
  );
}

const abridged = (text: string) =>
  text.length > 3 * CONTEXT ? `${text.slice(0, CONTEXT)}\n⋯\n${text.slice(-CONTEXT)}` : text;

/** One text above the other, with the words that differ marked. */
function Part({ title, a, b }: { title: string; a: string; b: string }) {
  const words = useMemo(
    () => (a && b && a !== b ? diffWordsWithSpace(a, b, { maxEditLength: MOST_WORDS_MARKED }) : undefined),
    [a, b],
  );
  const marked = (own: "removed" | "added") =>
    words?.map((word, at) => {
      if (word[own]) return <mark key={at}>{visible(word.value)}</mark>;
      return word.added || word.removed ? null : visible(abridged(word.value));
    });
  const texts = a === b ? { Both: a } : { A: a, B: b };
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      {Object.entries(texts).map(([name, text]) => (
        <Fragment key={name}>
          <span className="muted">{name}</span>
          {words ? (
            <div className={`recorded mono side-${name}`}>{marked(name === "A" ? "removed" : "added")}</div>
          ) : text ? (
            <Recorded mono text={text} />
          ) : (
            <span className="muted">None</span>
          )}
        </Fragment>
      ))}
    </section>
  );
}
