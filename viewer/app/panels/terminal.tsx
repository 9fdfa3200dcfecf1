import "./terminal.css";
import { useEffect, useEffectEvent, useState } from "react";
import type { TerminalChunk } from "../../../trajectory/conversation.js";
import { duration } from "../model/format.js";
import { usePages } from "../model/queries.js";
import { selectTurn, useRun } from "../model/selection.js";
import { createPlayer, type Span } from "../model/terminal.js";
import { Scroll } from "../ui/scroll.js";
import { Empty, Loaded } from "../ui/states.js";

const FRAME_MS = 40;
const LONGEST_PAUSE_MS = 1000;

export function Terminal() {
  const query = usePages("terminal", { run: useRun().run });
  const { more } = query;
  useEffect(() => void more?.(), [more]);
  return (
    <Loaded query={query}>
      {({ items }) =>
        items.length > 0 ? (
          <Playback chunks={items} />
        ) : (
          <Empty>This run was not recorded in a terminal.</Empty>
        )
      }
    </Loaded>
  );
}

/** Shows the screen as the selected turn ended, and plays on from there. The selected turn goes along. */
function Playback({ chunks }: { chunks: TerminalChunk[] }) {
  const { overview, selection } = useRun();
  const { turn } = selection;
  const countAt = (time: number) => chunks.findLastIndex((chunk) => chunk.time <= time) + 1;
  const [moved, setMoved] = useState<{ turn: number; count: number }>();
  const [playing, setPlaying] = useState(false);
  const [screenAfter] = useState(createPlayer);
  const [screen, setScreen] = useState<Span[][]>([]);

  const turnEnd = overview.turns[turn + 1]?.startedAt ?? Number.POSITIVE_INFINITY;
  const count = moved?.turn === turn ? moved.count : countAt(turnEnd);
  const [shown, next] = [chunks[count - 1], chunks[count]];
  const nextCount = next && countAt(next.time + FRAME_MS);
  const pause = Math.min(Math.max((next?.time ?? 0) - (shown?.time ?? 0), FRAME_MS), LONGEST_PAUSE_MS);

  function move(to: number) {
    const time = chunks[to - 1]?.time ?? 0;
    const reached =
      overview.turns.findLast(({ startedAt }) => startedAt !== null && startedAt <= time)?.number ?? 0;
    setMoved({ turn: reached, count: to });
    if (reached !== turn) selectTurn(reached);
  }
  const playOn = useEffectEvent(move);

  useEffect(() => void screenAfter(chunks, count).then(setScreen), [screenAfter, chunks, count]);
  useEffect(() => {
    if (!playing) return;
    if (nextCount === undefined) return setPlaying(false);
    const timer = setTimeout(() => playOn(nextCount), pause);
    return () => clearTimeout(timer);
  }, [playing, nextCount, pause]);

  function togglePlaying() {
    if (!playing && !next) move(1);
    setPlaying(!playing);
  }

  return (
    <div className="pane">
      <div className="toolbar">
        <button type="button" className="button" onClick={togglePlaying}>
          {playing ? "Pause" : "Play"}
        </button>
        <input
          type="range"
          className="grow"
          aria-label="Position in the terminal recording"
          min={0}
          max={chunks.length}
          value={count}
          onChange={({ target }) => move(target.valueAsNumber)}
        />
        <span className="muted">{duration(chunks[0]?.time, (shown ?? chunks[0])?.time)}</span>
      </div>
      <Scroll label="Terminal screen" className="screen mono">
        {screen.map((spans, row) => (
          <div key={row}>
            {spans.map(({ text, style }, at) => (
              <span key={at} style={style}>
                {text}
              </span>
            ))}
          </div>
        ))}
      </Scroll>
    </div>
  );
}
