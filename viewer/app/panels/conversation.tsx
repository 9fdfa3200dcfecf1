import "./conversation.css";
import { useMemo } from "react";
import type { Message } from "../../../trajectory/conversation.js";
import { oneLine } from "../../../util/text.js";
import type { CallDetail, SubAgent, TurnDetail } from "../../record/record.js";
import { compact, duration, visible } from "../model/format.js";
import { useAnswer } from "../model/queries.js";
import { setParams } from "../model/route.js";
import { selectTurn, useRun } from "../model/selection.js";
import { turnsOf } from "../model/timeline.js";
import { Badge } from "../ui/badge.js";
import { Markdown } from "../ui/markdown.js";
import { Fields, Recorded } from "../ui/recorded.js";
import { Scroll, scrollIntoView } from "../ui/scroll.js";
import { Empty, Loaded } from "../ui/states.js";
import { Edits, editsOf } from "./call-edits.js";

const FOLDED_ROLES: Message["role"][] = ["system", "reminder", "summary"];

/** With `focused`, a selected call or message is shown alone. */
export function Conversation({ focused = false }) {
  const { run, overview, selection } = useRun();
  const query = useAnswer("turn", { run, turn: selection.turn }, { steady: true });
  const turn = query.data?.turn;
  const subAgent = overview.subAgents.find(({ thread }) => thread === turn?.thread);
  const facts = [
    turn?.model && oneLine(turn.model, 40),
    turn?.usage && `${compact(turn.usage.input)} in, ${compact(turn.usage.output)} out`,
    duration(turn?.startedAt, turn?.endedAt),
  ];
  return (
    <div className="pane">
      <div className="toolbar heading">
        <h2>{selection.turn === 0 ? "Before the first turn" : `Turn ${turn?.number ?? selection.turn}`}</h2>
        {turn?.aborted && <Badge tone="warn">aborted</Badge>}
        <span className="muted clip">{facts.filter(Boolean).join(" · ")}</span>
      </div>
      {subAgent && <SubAgentBar subAgent={subAgent} brief={focused} />}
      <Loaded query={query}>
        {(detail) => <Exchange key={turn?.number} detail={detail} focused={focused} />}
      </Loaded>
    </div>
  );
}

function SubAgentBar({ subAgent: { name, parent }, brief }: { subAgent: SubAgent; brief: boolean }) {
  return (
    <div className="toolbar">
      <Badge>sub-agent</Badge>
      <strong className="clip grow" title={name}>
        {name}
      </strong>
      {parent && !brief && (
        <button
          type="button"
          className="link"
          onClick={() => selectTurn(parent.turn, { call: parent.call, thread: undefined })}
        >
          Started in turn {parent.turn}
        </button>
      )}
    </div>
  );
}

function Exchange({ detail, focused }: { detail: TurnDetail; focused: boolean }) {
  const { selection } = useRun();
  const alone = focused ? (selection.message ?? selection.call) : undefined;
  const shown = ({ id }: { id: string }) => alone === undefined || id === alone;
  const [messages, calls] = [detail.messages.filter(shown), detail.calls.filter(shown)];
  const command = detail.turn?.command;
  if (messages.length + calls.length === 0 && !command)
    return <Empty>No messages or tool calls in this turn.</Empty>;
  return (
    <Scroll label="Conversation" className="conversation stack">
      {command && <Recorded mono text={`$ ${command}`} />}
      {messages.map((message) => (
        <MessageBlock key={message.id} message={message} selected={message.id === selection.message} />
      ))}
      {calls.map((call) => (
        <CallBlock key={call.id} call={call} selected={call.id === selection.call} />
      ))}
    </Scroll>
  );
}

function speakerOf({ role, thread }: Message): string {
  if (role === "summary") return "summary at compaction";
  return role === "user" && thread ? "parent agent" : role;
}

function MessageBlock({ message, selected }: { message: Message; selected: boolean }) {
  const isHarnessText = message.role === "system" || message.role === "reminder";
  return (
    <details
      className={`message ${message.role}`}
      open={selected || !(FOLDED_ROLES.includes(message.role) || message.inherited)}
      aria-current={selected}
      ref={selected ? scrollIntoView : undefined}
    >
      <summary>
        {speakerOf(message)}
        {message.inherited && " (inherited)"}
        <span className="preview">{oneLine(message.text.slice(0, 200))}</span>
      </summary>
      {isHarnessText ? <Recorded text={message.text} /> : <Markdown text={message.text} />}
    </details>
  );
}

function CallBlock({ call, selected }: { call: CallDetail; selected: boolean }) {
  const { result } = call;
  const edits = useMemo(() => editsOf(call), [call]);
  const { turns, subAgents } = useRun().overview;
  const thread = subAgents.find(({ parent }) => parent?.call === call.id)?.thread;
  const input = <Fields value={call.command ?? call.input} />;
  return (
    <article className="call" aria-current={selected} ref={selected ? scrollIntoView : undefined}>
      <button
        type="button"
        className="inline"
        title={selected ? "Show the whole turn's events" : "Show only this call's events"}
        onClick={() => setParams({ turn: call.turn, call: selected ? undefined : call.id, event: undefined })}
      >
        <strong className="clip">{visible(call.name)}</strong>
        <code className="muted clip grow">{visible(call.id)}</code>
        {result?.rejected && <Badge tone="warn">refused</Badge>}
        {result?.isError && !result.exitCode && <Badge tone="bad">error</Badge>}
        {result?.exitCode !== undefined && (
          <Badge tone={result.exitCode ? "bad" : "plain"}>exit {result.exitCode}</Badge>
        )}
        {!result && <Badge>no result</Badge>}
      </button>
      {edits.length > 0 && call.command === undefined ? (
        <details>
          <summary className="muted">Arguments</summary>
          {input}
        </details>
      ) : (
        input
      )}
      <Edits edits={edits} />
      {thread && (
        <button
          type="button"
          className="link"
          onClick={() => selectTurn(turnsOf(turns, thread)[0]?.number, { thread, view: "replay" })}
        >
          Follow this sub-agent
        </button>
      )}
      {result?.text.trim() && (
        <div className="muted">
          <Recorded mono text={result.text} />
        </div>
      )}
    </article>
  );
}
