// Most events are plain reads and listings. From the tracer to the store they travel as text, many at a time,
// because an object for each costs several times as much to parse, place, send, redact and write.
import type { Observation } from "../trajectory/event.js";

export const isPackedKind = (kind: string) => kind === "read" || kind === "list";

const KINDS = ["read", "list"] as const;
const OUTCOMES = ["ok", "failed", "unknown"] as const;
const HEAD = /^[01][012][1-9]\d{0,9} [1-9]\d{0,12}(\.\d{0,2}[1-9])?$/;

/** Reads and listings that were made in a row, by any processes. The tracer's report.c writes them. */
export interface Reads {
  /**
   * For each, a head and its path. A head is a digit each for the kind and the outcome, the pid, a space, and
   * the time as JSON.
   */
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

const pidIn = (head: string) => Number.parseInt(head.slice(2), 10);

export function pidsIn({ texts }: Reads): Set<number> {
  const pids = new Set<number>();
  for (let at = 0; at < texts.length; at += 2) pids.add(pidIn(texts[at] as string));
  return pids;
}

/** Cuts them wherever the process changes. */
export function* byProcess({ texts }: Reads): Generator<Reads> {
  for (let start = 0, end = 2; end <= texts.length; end += 2) {
    if (pidIn(texts[end] ?? "") === pidIn(texts[start] as string)) continue;
    yield { texts: texts.slice(start, end) };
    start = end;
  }
}

export function unpackReads(reads: Reads): Observation[] {
  return pathsIn(reads).map((path, at) => {
    const head = reads.texts[2 * at] as string;
    const [kind = "read", outcome = "unknown"] = [KINDS[Number(head[0])], OUTCOMES[Number(head[1])]];
    return { kind, time: Number(head.slice(head.indexOf(" "))), pid: pidIn(head), outcome, path };
  });
}

/** Undefined unless it is a read or listing with no further fields. */
export function packRead(event: Observation): Reads | undefined {
  const { pid, time, outcome } = event;
  if (event.kind !== "read" && event.kind !== "list") return undefined;
  if (pid === null || time === null || Object.keys(event).length > 5 || event.path.includes("\0"))
    return undefined;
  return { texts: [`${KINDS.indexOf(event.kind)}${OUTCOMES.indexOf(outcome)}${pid} ${time}`, event.path] };
}

const MIDDLES = KINDS.map((kind) =>
  OUTCOMES.map((outcome) => `","kind":"${kind}","outcome":"${outcome}","path":`),
);

/** What `canonicalJson` gives for each event. */
export function bodiesOf({ cause, first, texts }: ReadSeries): string[] {
  const start = `{"cause":${cause},"id":"e`;
  const bodies: string[] = [];
  for (let at = 0; at < texts.length; at += 2) {
    const head = texts[at] as string;
    const middle = MIDDLES[Number(head[0])]?.[Number(head[1])];
    const [path, space] = [JSON.stringify(texts[at + 1]), head.indexOf(" ")];
    const [pid, time] = [head.slice(2, space), head.slice(space + 1)];
    // A template would leave the body in pieces, to be put together once for its hash and again for its segment.
    bodies.push([start, first + at / 2, middle, path, ',"pid":', pid, ',"time":', time, "}"].join(""));
  }
  return bodies;
}
