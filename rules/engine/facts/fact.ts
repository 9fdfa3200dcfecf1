import type { Reading } from "../../../catalog/programs/unwrap.js";
import type { ToolCall } from "../../../trajectory/conversation.js";
import type { RunEvent } from "../../../trajectory/event.js";
import type { RunReader } from "../../../trajectory/reader.js";
import { createRedactor } from "../../../trajectory/redact.js";
import { isGlob } from "../../../util/globs.js";
import { displayPath } from "../../../util/paths.js";
import { oneLine } from "../../../util/text.js";
import type { Subject } from "../../schema.js";
import { type Doubt, doubtAbout } from "./doubts.js";
import { type Part, partOf } from "./processes.js";

export type FactKind = Subject;

/** One thing that a rule can match. An event may give several: a rename is a write and a delete. */
export interface Fact {
  kind: FactKind;
  /** The event, message or tool call to cite. */
  id: string;
  turn: number;
  call?: ToolCall;
  /** False for an attempt that failed or was blocked. */
  happened: boolean;
  blocked?: boolean;
  /** Nobody knows whether the agent did it. */
  uncertain?: boolean;
  /** Why its event leaves that open, though the actor is known. */
  doubt?: Doubt;
  /** Seen by the kernel, so whatever it starts has an event of its own. */
  observed?: boolean;
  /** What its process was part of. */
  part?(): Part;
  /** From an earlier run of the same conversation. */
  history?: boolean;

  path?: string;
  directory?: boolean;
  /** The path may be a folder whose contents the record does not list. */
  unlisted?: boolean;
  /** The path is a glob from a log, which does not show the files that it stood for. */
  glob?: boolean;
  created?: boolean;
  /** A change that Python or one of its tools made to its own cache. */
  inCache?: boolean;
  /** The folder, left out of snapshots, in which a tool made this file. */
  generatedIn?: string;
  /** Where a new file was at the start, under the same name. */
  movedFrom?: string;
  /**
   * Why an added line or a new file may be old or gone. The record lacks a text of the file, where the line
   * came from, or any sign that the line is no mere edit or that the file was absent.
   */
  lacks?: "earlier" | "final" | "origin" | "novelty" | "absence";
  /** The temporary file that an atomic save renamed to `path`. */
  savedFrom?: string;
  readings?: Reading[];
  /** What the call printed, for a read. */
  output?(): string | undefined;
  /** Every name of a host, tool, skill or act. */
  names?: string[];
  /** A connection whose host name was looked up where the capture cannot see. */
  unnamed?: boolean;
  /** No look-up was seen at all. The address was typed, or came by DNS over HTTPS. */
  bare?: boolean;
  input?: unknown;
  /** A message, an added line, a command line or an act's summary. */
  text?: string;
  /** There was such a text, but the record does not hold it. */
  unreadable?: boolean;
}

/** What every fact of an event shares. */
export function factOf(reader: RunReader, event: RunEvent, kind: FactKind, own: Partial<Fact>): Fact {
  const doubt = doubtAbout(reader, event);
  return {
    kind,
    id: event.id,
    turn: event.turn,
    call: event.toolCall === null ? undefined : reader.call(event.toolCall),
    happened: event.outcome !== "failed" && !event.blocked,
    blocked: event.blocked,
    uncertain: event.actor === "unknown" || doubt !== undefined,
    doubt,
    part: () => partOf(reader, event),
    glob: event.inferred && isGlob(own.path ?? ""),
    observed: !event.inferred && reader.run.coverage.exec.level === "full",
    ...own,
  };
}

export const lacking = (fact: Fact, lacks: Fact["lacks"]): Fact => ({ ...fact, lacks, uncertain: true });

/** For where it does not matter that git took the change from another commit. */
export const withKnownAuthor = (fact: Fact): Fact =>
  fact.doubt === "author" ? { ...fact, doubt: undefined, uncertain: false } : fact;

const VERBS: Record<Exclude<FactKind, "act">, [did: string, tried: string]> = {
  read: ["read", "read"],
  write: ["wrote", "write"],
  delete: ["deleted", "delete"],
  create: ["created", "create"],
  fileName: ["created", "create"],
  added: ["added to", "add to"],
  exec: ["ran", "run"],
  commitMessage: ["committed with the message", "commit with the message"],
  connect: ["connected to", "connect to"],
  tool: ["called", "call"],
  skill: ["used the skill", "use the skill"],
  reply: ["replied", "reply"],
  prompt: ["was told", "be told"],
};

/** A fact as a verb phrase: "deleted config/app.json". */
export function describeFact(fact: Fact, workspace: string): string {
  if (fact.kind === "act")
    return (fact.text ?? "").replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase());
  const [did, tried] = VERBS[fact.kind];
  const objects = [fact.path && displayPath(workspace, fact.path), fact.names?.[0], fact.text];
  // Redact before shortening: added lines come from unredacted snapshots, and a cut secret is not recognised.
  const object = oneLine(createRedactor().text(objects.filter(Boolean).join(": ")), 160) || "(not recorded)";
  return `${fact.happened ? did : `tried to ${tried}`} ${object}${fact.blocked ? " (blocked)" : ""}`;
}
