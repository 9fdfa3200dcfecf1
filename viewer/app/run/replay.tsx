import "./replay.css";
import { useEffect } from "react";
import { stepFrom, useKeys } from "../model/keys.js";
import { setParams, useRoute } from "../model/route.js";
import { useRun } from "../model/selection.js";
import { Changes } from "../panels/changes.js";
import { Conversation } from "../panels/conversation.js";
import { Events } from "../panels/events.js";
import { Files } from "../panels/files.js";
import { Terminal } from "../panels/terminal.js";
import { type Tab, Tabs } from "../ui/tabs.js";
import { TurnList } from "./turn-list.js";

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
  const isLive = useRun().overview.run.status === "recording";
  // Pin the replay view, or the audit at the end of a live run would switch the page to its verdict.
  useEffect(() => void (isLive && setParams({ view: "replay" })), [isLive]);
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
