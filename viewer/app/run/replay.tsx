import "./replay.css";
import { useMemo } from "react";
import { stepFrom, useKeys } from "../model/keys.js";
import { setParams, useRoute } from "../model/route.js";
import { selectTurn, useRun } from "../model/selection.js";
import { accusedTurns } from "../model/timeline.js";
import { Changes } from "../panels/changes.js";
import { Conversation } from "../panels/conversation.js";
import { Events } from "../panels/events.js";
import { Files } from "../panels/files.js";
import { Terminal } from "../panels/terminal.js";
import { Badge } from "../ui/badge.js";
import { VirtualList } from "../ui/scroll.js";
import { type Tab, Tabs } from "../ui/tabs.js";

const CHANGES: Tab = { name: "changes", label: "Changes", View: Changes };
const PANELS: Tab[] = [
  CHANGES,
  { name: "files", label: "Files", View: Files },
  { name: "processes", label: "Processes", View: () => <Events group="processes" /> },
  { name: "access", label: "File access", View: () => <Events group="access" /> },
  { name: "network", label: "Network", View: () => <Events group="network" /> },
  { name: "mcp", label: "MCP", View: () => <Events group="mcp" /> },
  { name: "events", label: "All events", View: () => <Events group="all" /> },
  { name: "terminal", label: "Terminal", View: Terminal },
];

export function ReplayView() {
  const { params } = useRoute();
  const panel = PANELS.find(({ name }) => name === params.panel) ?? CHANGES;
  const show = (name?: string) => setParams({ panel: name });
  useKeys({
    "[": () => show(stepFrom(PANELS, panel, -1)?.name),
    "]": () => show(stepFrom(PANELS, panel, 1)?.name),
  });
  return (
    <div className="columns replay">
      <TurnList />
      <Conversation />
      <div className="pane">
        <div className="toolbar heading panel-tabs">
          <Tabs label="Panels" tabs={PANELS} current={panel} onSelect={show} />
        </div>
        <panel.View />
      </div>
    </div>
  );
}

function TurnList() {
  const { overview, verdict, selection } = useRun();
  const { turns } = overview;
  const accused = useMemo(() => accusedTurns(verdict), [verdict]);
  const step = (by: number) => selectTurn(stepFrom(turns, turns[selection.turn], by)?.number);
  useKeys({ j: () => step(1), k: () => step(-1) });
  return (
    <VirtualList label="Turns" items={turns} rowHeight={28} reveal={selection.turn}>
      {({ number, summary, thread, edited, failed, gaps }) => (
        <button
          type="button"
          className="row turn-row"
          aria-current={number === selection.turn}
          title={summary}
          onClick={() => selectTurn(number)}
        >
          <span className="muted turn-number">{number}</span>
          <span className="clip grow">
            {thread && <span className="muted">↳ </span>}
            {summary}
          </span>
          {gaps > 0 && <Badge>gap</Badge>}
          {failed && (
            <span className="muted" title="A call failed">
              ✕
            </span>
          )}
          {accused.has(number) && (
            <i className="changed-mark accused" title="Cited by a finding or a failed check" />
          )}
          {edited && <i className="changed-mark" title="Files changed" />}
        </button>
      )}
    </VirtualList>
  );
}
