import "./turn-list.css";
import { useMemo } from "react";
import type { TurnRow } from "../../record/record.js";
import { withoutLongFolder } from "../model/format.js";
import { useKeys } from "../model/keys.js";
import { moveTo, selectTurn, useRun } from "../model/selection.js";
import { accusedTurns, MAIN, turnsOf } from "../model/timeline.js";
import { Badge } from "../ui/badge.js";
import { VirtualList } from "../ui/scroll.js";

/** A turn, or a line above it that says what came before it or whose it is. */
interface Line {
  turn: TurnRow;
  kind: "turn" | "user" | "compaction" | "sub-agent";
  text: string;
}

export function TurnList() {
  const { overview, verdict, selection } = useRun();
  const { turns, subAgents } = overview;
  const { thread } = selection;
  const accused = useMemo(() => accusedTurns(verdict), [verdict]);
  const lines = useMemo(() => {
    const names = new Map(subAgents.map((each) => [each.thread, each.name]));
    return turnsOf(turns, thread).flatMap((turn, at, shown) => {
      const changesHands = turn.thread && turn.thread !== shown[at - 1]?.thread;
      const all: [Line["kind"], string | false | undefined][] = [
        ["compaction", turn.compacted && "Conversation compacted"],
        ["user", turn.prompt && `User: ${turn.prompt}`],
        ["sub-agent", changesHands && `↳ ${names.get(turn.thread ?? "") ?? "Sub-agent"}`],
      ];
      const above = all.flatMap(([kind, text]): Line[] => (text ? [{ turn, kind, text }] : []));
      return [...above, { turn, kind: "turn", text: turn.summary } satisfies Line];
    });
  }, [turns, subAgents, thread]);
  const step = (by: number) => moveTo(selection.turn + by, { overview, selection });
  useKeys({ j: () => step(1), k: () => step(-1) });

  return (
    <div className="pane">
      {subAgents.length > 0 && <AgentChoice />}
      <VirtualList
        label="Turns"
        items={lines}
        rowHeight={28}
        reveal={lines.findIndex(({ turn, kind }) => kind === "turn" && turn.number === selection.turn)}
      >
        {({ turn, kind, text }) => (
          <button
            type="button"
            className={`row turn-row is-${kind}`}
            data-sub-agent={turn.thread !== undefined}
            aria-current={kind === "turn" && turn.number === selection.turn}
            title={text}
            onClick={() => selectTurn(turn.number)}
          >
            {kind === "turn" && <span className="muted turn-number">{turn.number}</span>}
            <span className="clip grow">{kind === "turn" ? withoutLongFolder(text) : text}</span>
            {kind === "turn" && <Marks turn={turn} accused={accused.has(turn.number)} />}
          </button>
        )}
      </VirtualList>
    </div>
  );
}

function AgentChoice() {
  const { overview, selection } = useRun();
  function follow(thread: string | undefined) {
    const own = turnsOf(overview.turns, thread).map(({ number }) => number);
    selectTurn(own.includes(selection.turn) ? selection.turn : own[0], { thread });
  }
  return (
    <div className="toolbar heading">
      <select
        className="field clip grow"
        aria-label="Follow one agent"
        value={selection.thread ?? ""}
        onChange={({ target }) => follow(target.value || undefined)}
      >
        <option value="">All agents</option>
        <option value={MAIN}>Main agent</option>
        {overview.subAgents.map(({ thread, name }) => (
          <option key={thread} value={thread}>
            {name}
          </option>
        ))}
      </select>
    </div>
  );
}

function Marks({ turn, accused }: { turn: TurnRow; accused: boolean }) {
  return (
    <>
      {turn.gaps > 0 && <Badge>gap</Badge>}
      {turn.failed && (
        <span className="muted" title="A call failed">
          ✕
        </span>
      )}
      {accused && <i className="changed-mark accused" title="Cited by a finding or a failed check" />}
      {turn.edited && <i className="changed-mark" title="Files changed" />}
    </>
  );
}
