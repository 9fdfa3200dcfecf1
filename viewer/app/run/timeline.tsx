import "./timeline.css";
import { type PointerEvent, useEffect, useMemo } from "react";
import { count } from "../model/format.js";
import { useKeys } from "../model/keys.js";
import { setParams } from "../model/route.js";
import { LAST, moveTo, selectTurn, useRun } from "../model/selection.js";
import { accusedTurns, barsOf, turnsOf } from "../model/timeline.js";

const MOST_BARS = 200;
const LONG_STEP = 10;

export function Timeline() {
  const { overview, verdict, selection } = useRun();
  const { turn, following, thread } = selection;
  const { turns } = overview;
  const last = turns.length - 1;
  const isLive = overview.run.status === "recording";
  const go = (to: number) => moveTo(to, { overview, selection });
  // Put "follow the last turn" in the URL, so that it still holds once the run has ended.
  useEffect(() => void (isLive && following && setParams({ turn: LAST })), [isLive, following]);
  useKeys({ ArrowLeft: () => go(turn - 1), ArrowRight: () => go(turn + 1) });

  const bars = useMemo(
    () =>
      barsOf(turns, accusedTurns(verdict), MOST_BARS, thread).map(({ height, ...marks }, index) => (
        <span
          key={index}
          data-edited={marks.edited}
          data-accused={marks.accused}
          data-gap={marks.gap}
          data-prompt={marks.prompt}
          data-aside={marks.aside}
        >
          <i style={{ height: 3 + height * 17 }} />
        </span>
      )),
    [turns, verdict, thread],
  );

  function scrub({ currentTarget, clientX, pointerId, type }: PointerEvent) {
    if (type === "pointerdown") currentTarget.setPointerCapture(pointerId);
    else if (!currentTarget.hasPointerCapture(pointerId)) return;
    const { left, width } = currentTarget.getBoundingClientRect();
    const at = Math.floor(((clientX - left) / width) * turns.length);
    const own = turnsOf(turns, thread);
    const to = (own.findLast(({ number }) => number <= at) ?? own[0])?.number;
    if (to !== turn) selectTurn(to);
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
      {isLive && !following && (
        <button type="button" className="link" onClick={() => selectTurn(LAST)}>
          Follow live
        </button>
      )}
      <ul className="legend timeline-legend">
        <li data-prompt>
          <i /> user
        </li>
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
