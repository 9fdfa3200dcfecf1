import "./events.css";
import { useMemo } from "react";
import type { RunEvent } from "../../../trajectory/event.js";
import type { Channel } from "../../../trajectory/run.js";
import type { EventGroup } from "../../record/events.js";
import { visible } from "../model/format.js";
import { type ProcessRow, processRows } from "../model/process-tree.js";
import { useAnswer, usePages } from "../model/queries.js";
import { setParams, useRoute } from "../model/route.js";
import { useRun } from "../model/selection.js";
import { Badge } from "../ui/badge.js";
import { Fields } from "../ui/recorded.js";
import { Scroll, VirtualList } from "../ui/scroll.js";
import { Empty, Loaded, Notice } from "../ui/states.js";
import { EVENT_ROW_HEIGHT, EventRow } from "./event-row.js";

const GROUPS: Record<EventGroup, { noun: string; needs: Channel[] }> = {
  all: { noun: "events", needs: [] },
  processes: { noun: "processes", needs: ["exec"] },
  access: { noun: "reads or writes", needs: ["read", "write"] },
  writes: { noun: "writes", needs: ["write"] },
  network: { noun: "connections", needs: ["network"] },
  mcp: { noun: "MCP messages", needs: [] },
};

/** With `brief`, it has a heading and leaves out the selected event's fields. */
export function Events({ group, brief = false }: { group: EventGroup; brief?: boolean }) {
  const { run, overview, selection } = useRun();
  const { params } = useRoute();
  const wholeRun = params.scope === "run";
  const scope = wholeRun ? "run" : selection.call ? "call" : "turn";
  const query = usePages("events", {
    run,
    group: group === "access" && params.reads === "off" ? "writes" : group,
    noise: params.noise === "on",
    ...(!wholeRun && { turn: selection.turn, call: selection.call, keep: selection.event }),
  });
  const List = group === "processes" ? ProcessTree : EventList;

  return (
    <div className="pane">
      <div className={brief ? "toolbar heading" : "toolbar"}>
        {brief && <h2>Events</h2>}
        <select
          className="field"
          aria-label="Show the events of"
          value={scope}
          onChange={({ target: { value } }) =>
            setParams({
              scope: value === "run" ? value : undefined,
              ...(value === "turn" && { call: undefined }),
            })
          }
        >
          {selection.call && <option value="call">This call</option>}
          <option value="turn">This turn</option>
          <option value="run">Whole run</option>
        </select>
        <span className="grow" />
        {group === "access" && (
          <label>
            <input
              type="checkbox"
              checked={params.reads !== "off"}
              onChange={({ target }) => setParams({ reads: target.checked ? undefined : "off" })}
            />
            Reads
          </label>
        )}
        <label title="The harness's own work, failed PATH lookups and reads of system files">
          <input
            type="checkbox"
            checked={params.noise === "on"}
            onChange={({ target }) => setParams({ noise: target.checked ? "on" : undefined })}
          />
          Housekeeping
        </label>
      </div>
      {GROUPS[group].needs.map((channel) => {
        const { level, reason } = overview.run.coverage[channel];
        if (level === "full") return null;
        return (
          <Notice key={channel}>
            Coverage of {channel}: {level}. {visible(reason ?? "")}
          </Notice>
        );
      })}
      <Loaded query={query}>
        {({ items }) =>
          items.length > 0 ? (
            <List events={items} more={query.more} />
          ) : (
            <Empty>
              No {GROUPS[group].noun} recorded in this {scope}.
            </Empty>
          )
        }
      </Loaded>
      {selection.event && !brief && <EventFields id={selection.event} />}
    </div>
  );
}

interface ListProps {
  events: RunEvent[];
  more?: () => unknown;
}

function EventList({ events, more }: ListProps) {
  const { run, selection } = useRun();
  const reveal = events.findIndex(({ id }) => id === selection.event);
  // A cited event may lie many pages down, so it is pinned above the list until its page is loaded.
  const pinned = useAnswer(
    "event",
    more && reveal < 0 && selection.event ? { run, id: selection.event } : undefined,
  );
  return (
    <>
      {pinned.data && (
        <div className="pinned-event">
          <EventRow event={pinned.data} />
        </div>
      )}
      <VirtualList label="Events" items={events} rowHeight={EVENT_ROW_HEIGHT} reveal={reveal} more={more}>
        {(event) => <EventRow event={event} />}
      </VirtualList>
    </>
  );
}

function ProcessTree({ events, more }: ListProps) {
  const { selection } = useRun();
  const rows = useMemo(() => processRows(events), [events]);
  const reveal = rows.findIndex(({ exec }) => exec.id === selection.event);
  return (
    <VirtualList label="Process tree" items={rows} rowHeight={EVENT_ROW_HEIGHT} reveal={reveal} more={more}>
      {({ exec, depth, exit }) => (
        <EventRow event={exec} depth={depth}>
          <ExitBadge exit={exit} />
        </EventRow>
      )}
    </VirtualList>
  );
}

function ExitBadge({ exit }: Pick<ProcessRow, "exit">) {
  if (exit?.signal) return <Badge tone="bad">{visible(exit.signal)}</Badge>;
  return exit?.code ? <Badge tone="bad">exit {exit.code}</Badge> : null;
}

function EventFields({ id }: { id: string }) {
  const query = useAnswer("event", { run: useRun().run, id });
  return (
    <Scroll label="Selected event" className="event-fields">
      <Loaded query={query}>
        {(event) => (
          <Fields value={event?.time ? { ...event, time: new Date(event.time).toISOString() } : event} />
        )}
      </Loaded>
    </Scroll>
  );
}
