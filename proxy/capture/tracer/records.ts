import { arePacked } from "../../../store/series.js";
import { ProctorError } from "../../../util/error.js";
import { pathFromBytes } from "../../../util/paths.js";

// These three lists are in the order of c/report.h.
const TYPES = [
  ...["process", "exec", "exit", "read", "list", "write", "delete", "chmod", "rename", "link"],
  ...[
    "connect",
    "dns",
    "gap",
    "version",
    "agent-stopped",
    "agent-exited",
    "held",
    "question",
    "reply",
    "reads",
  ],
] as const;
const OUTCOMES = ["ok", "failed", "unknown"] as const;
export const FLAGS = ["created", "directory", "symbolic", "probe", "blocked"] as const;

const HEADER_BYTES = 24;
/** Above the kernel's limit on the arguments of one exec. */
const MAX_RECORD_BYTES = 64 * 1024 * 1024;

/** One record from the tracer. What `number` and `texts` hold depends on the type. */
export interface TracerRecord {
  type: (typeof TYPES)[number];
  outcome: (typeof OUTCOMES)[number];
  /** Bit N stands for `FLAGS[N]`. */
  flags: number;
  pid: number;
  number: number;
  time: number;
  rule: string;
  texts: string[];
}

/** Returns a function that takes the tracer's bytes, cut anywhere, and gives the records that are complete. */
export function recordReader(): (chunk: Buffer) => TracerRecord[] {
  let pending: Buffer = Buffer.alloc(0);
  return (chunk) => {
    const bytes = pending.length > 0 ? Buffer.concat([pending, chunk]) : chunk;
    const records: TracerRecord[] = [];
    let at = 0;
    while (at + HEADER_BYTES <= bytes.length) {
      const length = bytes.readUInt32LE(at);
      if (length <= HEADER_BYTES || length > MAX_RECORD_BYTES) throw malformed(`a length of ${length}`);
      if (at + length > bytes.length) break;
      records.push(parseRecord(bytes, at, at + length));
      at += length;
    }
    pending = bytes.subarray(at);
    return records;
  };
}

function parseRecord(bytes: Buffer, start: number, end: number): TracerRecord {
  const type = TYPES[bytes.readUInt8(start + 4)];
  const outcome = OUTCOMES[bytes.readUInt8(start + 5)];
  const time = bytes.readDoubleLE(start + 16);
  if (!type || !outcome || !Number.isFinite(time)) throw malformed("an unknown header");
  if (bytes[end - 1] !== 0) throw malformed("unfinished text");

  let text = bytes.toString("utf8", start + HEADER_BYTES, end - 1);
  if (text.includes("\ufffd")) text = pathFromBytes(bytes.subarray(start + HEADER_BYTES, end - 1));
  const texts = text.split("\0");
  const rule = texts.shift() ?? "";
  if (type === "reads" && !arePacked(texts)) throw malformed("unreadable reads");
  return {
    type,
    outcome,
    flags: bytes.readUInt16LE(start + 6),
    pid: bytes.readInt32LE(start + 8),
    number: bytes.readInt32LE(start + 12),
    time,
    rule,
    texts,
  };
}

function malformed(what: string): ProctorError {
  return new ProctorError(`The tracer sent a record with ${what}. Rebuild it with \`npm run build\`.`);
}
