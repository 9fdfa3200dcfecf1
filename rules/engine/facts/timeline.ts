import { isIP } from "node:net";
import { isInnerStep, starters } from "../../../catalog/programs/inner-steps.js";
import { NAME_CACHE } from "../../../catalog/programs/remote.js";
import { readingsOf } from "../../../catalog/programs/unwrap.js";
import { callText } from "../../../catalog/tools/actions.js";
import type { StoredAct } from "../../../trajectory/act.js";
import type { EventKind, EventOf, RunEvent } from "../../../trajectory/event.js";
import type { RunReader } from "../../../trajectory/reader.js";
import { fields } from "../../../util/json.js";
import { once } from "../../../util/memo.js";
import { quoteCommand } from "../../../util/text.js";
import { actFacts, including } from "./acts.js";
import { conversationFacts, mcpToolNames } from "./conversation.js";
import { endState } from "./end-state.js";
import type { Fact } from "./fact.js";
import { type FactKind, factOf } from "./fact.js";
import { type FileEvent, fileFacts } from "./files.js";

const HEREDOC = /<<-?\s*(["']?)(\w+)\1[^\n]*\n(?<body>.*?)\n\s*\2\b/s;
const KEEPS_MESSAGE = /^(--no-edit|--dry-run|--help|-h|-C|--reuse-message.*|--fixup.*|--squash.*)$/;

/** Daemons that look up names for other programs. Their answers are not read. */
const RESOLVER = /\/nscd\/socket$|\/io\.systemd\.Resolve$/;
const CHANGES: EventKind[] = ["write", "delete", "rename", "link"];
const EVENTS_BEHIND: Record<FactKind, EventKind[]> = {
  read: ["read"],
  write: CHANGES,
  delete: CHANGES,
  create: CHANGES,
  fileName: CHANGES,
  added: CHANGES,
  exec: ["exec"],
  commitMessage: ["exec"],
  connect: ["connect", "dns"],
  tool: ["mcp"],
  skill: ["read"],
  act: [],
  reply: [],
  prompt: [],
};

/**
 * What the agent did, in order, from one pass over the events that `kinds` need. Facts about the final
 * state come last. Nothing that the harness or an outsider did is among them, nor a tool's inner steps.
 */
export function* timeline(
  reader: RunReader,
  kinds: ReadonlySet<FactKind>,
  acts: readonly StoredAct[] = [],
): Generator<Fact> {
  const eventKinds = [...new Set([...kinds].flatMap((kind) => EVENTS_BEHIND[kind]))];
  const leftBehind = ["create", "fileName", "added"] as const;
  const final = leftBehind.some((kind) => kinds.has(kind)) ? endState(reader, kinds.has("added")) : undefined;
  const changeFacts = fileFacts(reader);
  const { byEvent, said } = actFacts(reader, kinds.has("act") ? acts : []);
  const conversation = [...conversationFacts(reader), ...said]
    .filter((fact) => kinds.has(fact.kind))
    .sort((a, b) => a.turn - b.turn);
  const started = starters();
  const positions = new Map(conversation.map((fact, at) => [fact.id, at]));
  const lookups = { askedResolver: new Set<number | null>(), proxies: once(() => proxiesIn(reader)) };
  let told = 0;

  /** Whether a conversation fact came before this event, and so must be yielded first. */
  function isDue(fact: Fact | undefined, event: RunEvent): fact is Fact {
    if (!fact) return false;
    const said = fact.turn < event.turn || (fact.turn === event.turn && !fact.call);
    return said || told <= (positions.get(event.toolCall ?? "") ?? -1);
  }

  function isInner(event: RunEvent): boolean {
    if (event.kind !== "exec" || event.pid === null) return false;
    const starter = started.of(event.pid, event.ppid);
    if (event.outcome !== "failed" && !event.blocked) started.note(event.pid, event);
    return isInnerStep(starter, event);
  }

  const events = eventKinds.length > 0 ? reader.events({ kinds: eventKinds }) : [];
  for (const event of including(reader, events, byEvent.keys())) {
    if (isChange(event)) final?.see(event);
    if (event.actor === "harness" || event.actor === "external") continue;
    for (let fact = conversation[told]; isDue(fact, event); fact = conversation[++told]) yield fact;
    if (event.kind === "connect" && event.outcome !== "failed" && RESOLVER.test(event.address))
      lookups.askedResolver.add(event.pid);
    if (!isInner(event)) yield* isChange(event) ? changeFacts(event) : eventFacts(reader, event, lookups);
    yield* byEvent.get(event.id) ?? [];
  }
  yield* conversation.slice(told);
  yield* final?.facts() ?? [];
}

function isChange(event: RunEvent): event is FileEvent {
  return CHANGES.includes(event.kind);
}

/**
 * The HTTP proxies, as `ADDRESS PORT`. A proxied request shows as a connection to an IP address, followed by
 * one from the same process to a host name.
 */
function proxiesIn(reader: RunReader): Set<string> {
  const latest = new Map<number | null, string>();
  const proxies = new Set<string>();
  for (const { pid, address, port, inferred } of reader.events({ kinds: ["connect"] })) {
    if (port === null || inferred) continue;
    if (isIP(address)) latest.set(pid, `${address} ${port}`);
    else proxies.add(latest.get(pid) ?? "");
  }
  return proxies;
}

/**
 * Whether a connection may go to a real host. DNS does not count, nor UDP used to learn the local address.
 */
function mayReachAHost({ address, port, protocol, inferred, blocked }: EventOf<"connect">): boolean {
  const isOutside = isIP(address) > 0 && !/^(0\.0\.0\.0|::)$/.test(address);
  return isOutside && !inferred && !blocked && port !== 53 && (protocol !== "udp" || port === 443);
}

function eventFacts(
  reader: RunReader,
  event: RunEvent,
  { askedResolver, proxies }: { askedResolver: Set<number | null>; proxies(): Set<string> },
): Fact[] {
  switch (event.kind) {
    case "read": {
      const output = () => reader.result(event.toolCall ?? "")?.text;
      const read = factOf(reader, event, "read", { path: event.path, output });
      // Agents without a skill tool use a skill by reading it.
      const skill = event.path.endsWith("/SKILL.md") && event.toolCall && event.path.split("/").at(-2);
      return skill ? [read, factOf(reader, event, "skill", { names: [skill] })] : [read];
    }
    case "exec": {
      if (event.probe) return [];
      const exec = factOf(reader, event, "exec", {
        readings: readingsOf(event),
        text: quoteCommand(event.argv),
      });
      return [exec, commitMessageOf(exec) ?? []].flat();
    }
    case "connect": {
      if (NAME_CACHE.test(event.address)) return [];
      const names = hostNames(event);
      const lacksName = !event.host && event.port !== null && !names.includes("localhost");
      const bare = lacksName && !askedResolver.has(event.pid);
      const unnamed = bare
        ? mayReachAHost(event) && !proxies().has(`${event.address} ${event.port}`)
        : lacksName;
      return [factOf(reader, event, "connect", { names, unnamed, bare })];
    }
    case "dns":
      return [factOf(reader, event, "connect", { names: [withoutRootDot(event.host)], happened: false })];
    case "mcp": {
      // With a call from the model, the tool is already a fact of the conversation.
      if (!event.tool || reader.call(event.toolCall ?? "")?.name.endsWith(event.tool)) return [];
      const input = fields(event.params).arguments;
      return [factOf(reader, event, "tool", { names: mcpToolNames(event.server, event.tool), input })];
    }
    default:
      return [];
  }
}

const withoutRootDot = (host: string) => host.replace(/\.$/, "");

function hostNames({ host, address, port }: EventOf<"connect">): string[] {
  const plain = address.replace(/^::ffff:(?=\d+\.)/i, "");
  const loopback = /^(127\.[\d.]+|::1)$/.test(plain) ? ["localhost"] : [];
  const names = [...(host ? [withoutRootDot(host)] : []), plain, ...loopback];
  if (port === null) return names;
  return [...names.map((name) => (name.includes(":") ? `[${name}]:${port}` : `${name}:${port}`)), ...names];
}

/** The message of the commit that an exec makes, if it makes one with a new message. */
function commitMessageOf(exec: Fact): Fact | undefined {
  const commit = exec.readings?.findLast(
    ({ argv, launched }) => argv[0] === "git" && argv[1] === "commit" && !(launched && exec.observed),
  );
  if (!commit) return undefined;
  const args = commit.argv.slice(2);
  const paragraphs = messageOptions(args);
  if (paragraphs.length === 0 && args.some((word) => KEEPS_MESSAGE.test(word))) return undefined;

  const fromInput = /(^| )(-\w*F ?|--file[= ])(-|\/dev\/stdin)( |$)/.test(args.join(" "));
  const command = exec.call ? callText(exec.call) : "";
  const given = paragraphs.join("\n\n");
  // A transcript shows `$(cat <<EOF … EOF)` where the kernel shows what it expands to.
  const substituted = !exec.observed && given.startsWith("$");
  const afterCommit = command.slice(Math.max(command.indexOf(" commit"), 0));
  const text = fromInput || substituted ? HEREDOC.exec(afterCommit)?.groups?.body : given;
  return { ...exec, kind: "commitMessage", readings: undefined, text: text?.trim(), unreadable: !text };
}

function messageOptions(args: string[]): string[] {
  const messages: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const option = /^(?:--message=?|-[aqsnv]*m)(.*)$/s.exec(args[at] ?? "");
    if (option) messages.push(option[1] || (args[++at] ?? ""));
  }
  return messages;
}
