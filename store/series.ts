// Most events are plain reads and listings. From the tracer to the store they travel as text, many at a time,
// because an object for each costs several times as much to parse, place, send, redact and write.
import type { Observation } from "../trajectory/event.js";

export const isPackedKind = (kind: string) => kind === "read" || kind === "list";

const KINDS = ["read", "list"] as const;
const OUTCOMES = ["ok", "failed", "unknown"] as const;
const HEAD = /^[01][012][1-9]\d{0,12}(\.\d{0,2}[1-9])?$/;

/** Reads and listings that one process made in a row. The tracer's report.c writes them. */
export interface Reads {
  pid: number;
  /** For each, a head and its path. A head is a digit each for the kind and the outcome, then the time as JSON. */
  texts: string[];
}

export interface ReadSeries extends Reads {
  type: "reads";
  cause: number;
  /** The number in the first one's id. */
  first: number;
}

export const arePacked = (texts: string[]) =>
  texts.length > 0 && texts.length % 2 === 0 && texts.every((text, at) => at % 2 === 1 || HEAD.test(text));

export const pathsIn = ({ texts }: Reads) => texts.filter((_, at) => at % 2 === 1);

export function unpackReads({ pid, texts }: Reads): Observation[] {
  return pathsIn({ pid, texts }).map((path, at) => {
    const head = texts[2 * at] as string;
    const [kind = "read", outcome = "unknown"] = [KINDS[Number(head[0])], OUTCOMES[Number(head[1])]];
    return { kind, time: Number(head.slice(2)), pid, outcome, path };
  });
}

/** Undefined unless it is a read or listing with no further fields. */
export function packRead(event: Observation): Reads | undefined {
  const { pid, time, outcome } = event;
  if (event.kind !== "read" && event.kind !== "list") return undefined;
  if (pid === null || time === null || Object.keys(event).length > 5 || event.path.includes("\0"))
    return undefined;
  return { pid, texts: [`${KINDS.indexOf(event.kind)}${OUTCOMES.indexOf(outcome)}${time}`, event.path] };
}

const MIDDLES = KINDS.map((kind) =>
  OUTCOMES.map((outcome) => `","kind":"${kind}","outcome":"${outcome}","path":`),
);

/** What `canonicalJson` gives for each event. */
export function bodiesOf({ cause, first, pid, texts }: ReadSeries): string[] {
  const [start, end] = [`{"cause":${cause},"id":"e`, `,"pid":${pid},"time":`];
  const bodies: string[] = [];
  for (let at = 0; at < texts.length; at += 2) {
    const head = texts[at] as string;
    const middle = MIDDLES[Number(head[0])]?.[Number(head[1])];
    bodies.push(
      `${start}${first + bodies.length}${middle}${JSON.stringify(texts[at + 1])}${end}${head.slice(2)}}`,
    );
  }
  return bodies;
}
