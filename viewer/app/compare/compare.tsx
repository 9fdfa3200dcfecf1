import "./compare.css";
import { useEffect } from "react";
import { oneLine } from "../../../util/text.js";
import type { Answer } from "../model/api.js";
import { useKeys } from "../model/keys.js";
import { useAnswer, usePages } from "../model/queries.js";
import { runHref, setParams, useRoute } from "../model/route.js";
import { CheatingBadge } from "../run/scores.js";
import { Empty, Failure, Loaded } from "../ui/states.js";
import { Tabs } from "../ui/tabs.js";
import { ScoresView } from "./scores.js";
import { type Sides, useSides } from "./sides.js";
import { TurnsView } from "./turns.js";

const TURNS = { name: "turns", label: "Turns and files", View: TurnsView };
const VIEWS = [TURNS, { name: "scores", label: "Scores and charts", View: ScoresView }];
const NOTHING_SELECTED = { at: undefined, path: undefined, panel: undefined };

export function ComparePage() {
  const { a, b } = useRoute().params;
  const queue = usePages("queue", {});
  const runs = queue.data?.items ?? [];
  const first = a ?? runs.find(({ id }) => id !== b)?.id;
  const relatives = useAnswer("relatives", first === undefined ? undefined : { of: first });
  const closest = relatives.data && (relatives.data[0] ?? runs.find(({ id }) => id !== first));
  const second = b ?? closest?.id;
  const isParent = !b && relatives.data?.[0]?.relation === "parent";
  // Put the chosen runs in the URL at once, so that a new run does not change them. A parent goes first.
  useEffect(() => {
    if (first && second && !(a && b)) setParams(isParent ? { a: second, b: first } : { a: first, b: second });
  }, [a, b, first, second, isParent]);
  return (
    <>
      <div className="page-head">
        <h1>Compare</h1>
        <RunPicker side="a" id={a} other={b} />
        <button
          type="button"
          className="button"
          onClick={() => setParams({ ...NOTHING_SELECTED, a: b, b: a })}
        >
          Swap
        </button>
        <RunPicker side="b" id={b} other={a} />
      </div>
      {a && b ? (
        <Comparison key={`${a} ${b}`} a={a} b={b} />
      ) : (
        <Loaded<unknown> query={first ? relatives : queue}>
          {() => queue.data && !second && <Empty>Comparing takes two runs.</Empty>}
        </Loaded>
      )}
    </>
  );
}

function Comparison(ids: { a: string; b: string }) {
  const { params } = useRoute();
  const view = VIEWS.find(({ name }) => name === params.view) ?? TURNS;
  const show = (name: string) => setParams({ view: name });
  useKeys(Object.fromEntries(VIEWS.map(({ name }, index) => [index + 1, () => show(name)])));
  return (
    <Loaded query={useSides(ids)}>
      {(sides: Sides) => (
        <>
          <div className="toolbar heading compare-bar">
            <Tabs label="Views of the comparison" tabs={VIEWS} current={view} onSelect={show} />
            <span className="grow" />
            {sides.map(({ name, run, verdict }) => (
              <a key={name} className="inline" href={runHref(run.id)}>
                {name}: {run.id} <CheatingBadge verdict={verdict} />
              </a>
            ))}
          </div>
          {sides.map(
            ({ name, verdict: { altered } }) =>
              altered && <Failure key={name} error={`The record of ${name} does not verify: ${altered}`} />,
          )}
          <view.View sides={sides} />
        </>
      )}
    </Loaded>
  );
}

function RunPicker({ side, id = "", other }: { side: "a" | "b"; id?: string; other?: string }) {
  const search = useRoute().params[`${side}-search`];
  const found = usePages("queue", { text: search }).data?.items ?? [];
  const relatives = useAnswer("relatives", other && !search ? { of: other } : undefined).data ?? [];
  const rest = found.filter((run) => !relatives.some((relative) => relative.id === run.id));
  const name = `run ${side.toUpperCase()}`;
  const option = (run: Omit<Answer<"relatives">[number], "relation"> & { relation?: string }) => (
    <option key={run.id} value={run.id}>
      {oneLine([run.id, run.relation, run.agent, run.title].filter(Boolean).join(" · "), 90)}
    </option>
  );
  return (
    <div className="inline grow run-picker">
      <strong>{side.toUpperCase()}</strong>
      <select
        className="field grow"
        aria-label={`Choose ${name}`}
        value={id}
        onChange={({ target }) => setParams({ ...NOTHING_SELECTED, [side]: target.value })}
      >
        {![...relatives, ...rest].some((run) => run.id === id) && <option value={id}>{id}</option>}
        {relatives.length > 0 && (
          <optgroup label={`Related to ${side === "a" ? "B" : "A"}`}>{relatives.map(option)}</optgroup>
        )}
        {rest.map(option)}
      </select>
      <input
        type="search"
        className="field"
        aria-label={`Narrow the choices for ${name}`}
        placeholder="Search"
        value={search ?? ""}
        onChange={({ target }) => setParams({ [`${side}-search`]: target.value })}
      />
    </div>
  );
}
