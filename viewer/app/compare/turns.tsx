import { oneLine, plural } from "../../../util/text.js";
import type { AlignedTurns, Difference } from "../../compare/comparison.js";
import type { Position } from "../../compare/workspaces.js";
import type { Answer } from "../model/api.js";
import { withoutLongFolder } from "../model/format.js";
import { stepFrom, useKeys } from "../model/keys.js";
import { useAnswer } from "../model/queries.js";
import { hrefOf, setParams, useRoute } from "../model/route.js";
import { Badge } from "../ui/badge.js";
import { VirtualList } from "../ui/scroll.js";
import { Loaded } from "../ui/states.js";
import { PairOfTurns } from "./pair.js";
import { idsOf, type Side, type Sides } from "./sides.js";

const hasParted = ({ differences }: AlignedTurns) =>
  differences.includes("calls") || differences.includes("files");

const select = (row?: AlignedTurns, panel?: string) =>
  row && setParams({ at: row.at.join("-"), path: undefined, panel });

export function TurnsView({ sides }: { sides: Sides }) {
  return (
    <Loaded query={useAnswer("alignment", idsOf(sides))}>
      {({ rows, forks }) => (
        <>
          <section className="parting" aria-label="Where the runs part">
            <Parting rows={rows} />
            {sides.map((side, at) => (
              <Lineage key={side.name} side={side} fork={forks[at]} />
            ))}
          </section>
          <Aligned sides={sides} rows={rows} />
        </>
      )}
    </Loaded>
  );
}

function placeOf({ at: [a, b], only }: AlignedTurns): string {
  if (only) return `in turn ${only === "a" ? `${a} of A` : `${b} of B`}`;
  if (a !== b) return `in turn ${a} of A and turn ${b} of B`;
  return a === 0 ? "at the start" : `in turn ${a}`;
}

function Parting({ rows }: { rows: AlignedTurns[] }) {
  function first(difference: Difference, otherwise: string) {
    const row = rows.find(({ differences }) => differences.includes(difference));
    if (!row) return otherwise;
    return (
      <button type="button" className="link" onClick={() => select(row, difference)}>
        The {difference} first differ {placeOf(row)}
        {difference === "files" && `: ${oneLine(row.path ?? "", 60)}`}.
      </button>
    );
  }
  return (
    <p>
      {first("calls", "Both runs make the same calls.")}{" "}
      {first("files", "The records show no file that differs.")}
    </p>
  );
}

function Lineage({ side, fork }: { side: Side; fork?: Answer<"alignment">["forks"][number] }) {
  if (!fork) return null;
  return (
    <div className="muted">
      {side.name} is a fork of {fork.origin}. It replayed {plural(fork.replayed, "turn")}.{" "}
      {!fork.isBesideParent && (
        <a href={hrefOf("/compare", { a: fork.parent, b: side.run.id })}>Compare it with its parent</a>
      )}
      {fork.strayed.map(({ turn, summary }, at) => (
        <p key={at} className="strayed">
          The replay strayed in the parent's turn {turn}: {oneLine(summary, 300)}
        </p>
      ))}
    </div>
  );
}

function Aligned({ sides, rows }: { sides: Sides; rows: AlignedTurns[] }) {
  const { params } = useRoute();
  const parting = rows.find(hasParted);
  const given = params.at?.match(/^(\d+)-(\d+)$/)?.slice(1);
  const at = (given?.map((turn, side) => Math.min(Number(turn), (sides[side]?.turns.length ?? 1) - 1)) ??
    (parting ?? rows.at(-1))?.at) as Position;
  const selected = rows.find((row) => row.at.join() === at.join());
  const index = selected ? rows.indexOf(selected) : -1;
  const differs = ({ differences }: AlignedTurns) => differences.length > 0;
  useKeys({
    j: () => select(stepFrom(rows, selected, 1)),
    k: () => select(stepFrom(rows, selected, -1)),
    n: () => select(rows.slice(index + 1).find(differs) ?? rows.find(differs)),
  });
  return (
    <div className="columns aligned">
      <div className="pane">
        <div className="aligned-row aligned-head muted">
          <span>A</span>
          <span>B</span>
          <span>Differs in</span>
        </div>
        <VirtualList label="Aligned turns" items={rows} rowHeight={28} reveal={index}>
          {(row) => (
            <button
              type="button"
              className={`row aligned-row${row === parting ? " first-difference" : ""}`}
              aria-current={row === selected}
              onClick={() => select(row)}
            >
              {row === parting && (
                <i role="img" aria-label="The first difference" title="The first difference">
                  ▶
                </i>
              )}
              <TurnCell side={sides[0]} turn={row.only === "b" ? undefined : row.at[0]} />
              <TurnCell side={sides[1]} turn={row.only === "a" ? undefined : row.at[1]} />
              <span className="differences">
                {row.differences.map((difference) => (
                  <Badge
                    key={difference}
                    tone={difference === "files" ? "accent" : difference === "calls" ? "warn" : "plain"}
                  >
                    {difference}
                  </Badge>
                ))}
              </span>
            </button>
          )}
        </VirtualList>
      </div>
      <PairOfTurns sides={sides} at={at} row={selected} />
    </div>
  );
}

function TurnCell({ side, turn }: { side: Side; turn?: number }) {
  if (turn === undefined) return <span className="no-turn" />;
  const { summary, thread, failed } = side.turns[turn] ?? {};
  return (
    <span className="inline" title={summary}>
      <span className="muted aligned-number">{turn}</span>
      <span className="clip">
        {turn > 0 && turn <= (side.run.fork?.replayed ?? 0) && <span className="muted">replayed: </span>}
        {thread && <span className="muted">↳ </span>}
        {withoutLongFolder(summary ?? "")}
      </span>
      {failed && <span className="muted">✕</span>}
    </span>
  );
}
