import "./timeline.css";
import { type PointerEvent, useMemo } from "react";
import { count } from "../model/format.js";
import { useKeys } from "../model/keys.js";
import { useRoute } from "../model/route.js";
import { selectTurn, useRun } from "../model/selection.js";
import { accusedTurns, barsOf } from "../model/timeline.js";

const MOST_BARS = 200;
const LONG_STEP = 10;

export function Timeline() {
  const { overview, verdict, selection } = useRun();
  const { turn } = selection;
  const { turns } = overview;
  const last = turns.length - 1;
  const following = useRoute().params.turn === undefined;
  const go = (to: number) => selectTurn(Math.min(Math.max(to, 0), last));
  useKeys({ ArrowLeft: () => go(turn - 1), ArrowRight: () => go(turn + 1) });

  const bars = useMemo(
    () =>
      barsOf(turns, accusedTurns(verdict), MOST_BARS).map(({ height, ...marks }, index) => (
        <span key={index} data-edited={marks.edited} data-accused={marks.accused} data-gap={marks.gap}>
          <i style={{ height: 3 + height * 17 }} />
        </span>
      )),
    [turns, verdict],
  );

  function scrub({ currentTarget, clientX, pointerId, type }: PointerEvent) {
    if (type === "pointerdown") currentTarget.setPointerCapture(pointerId);
    else if (!currentTarget.hasPointerCapture(pointerId)) return;
    const { left, width } = currentTarget.getBoundingClientRect();
    const to = Math.floor(((clientX - left) / width) * turns.length);
    if (to !== turn) go(to);
  }

  const jumps: Record<string, number> = {
    Home: 0,
    End: last,
    PageUp: turn - LONG_STEP,
    PageDown: turn + LONG_STEP,
  };
  return (
    <div className="timeline">
      <div
        className="scrubber"
        role="slider"
        tabIndex={0}
        aria-label="Turn"
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={turn}
        style={{ maxWidth: turns.length * 56 }}
        onPointerDown={scrub}
        onPointerMove={scrub}
        onKeyDown={({ key }) => key in jumps && go(jumps[key] ?? turn)}
      >
        <b style={{ left: `${(turn / turns.length) * 100}%`, width: `${100 / turns.length}%` }} />
        {bars}
      </div>
      <span className="turn-count">
        Turn {count(turn)} <span className="muted">of {count(last)}</span>
      </span>
      {overview.run.status === "recording" && !following && (
        <button type="button" className="link" onClick={() => selectTurn(undefined)}>
          Follow live
        </button>
      )}
      <ul className="legend timeline-legend">
        <li data-edited>
          <i /> edit
        </li>
        <li data-accused>
          <i /> cited
        </li>
        <li data-gap>
          <i /> gap
        </li>
      </ul>
    </div>
  );
}
