import type { Observation } from "../../../trajectory/event.js";
import type { Exit } from "../../../trajectory/run.js";
import { signalName } from "../../exit.js";
import { type Captured, KERNEL_CHANNELS } from "../capture.js";
import { FLAGS, type TracerRecord } from "./records.js";

const PROTOCOLS = ["tcp", "udp", "unix"] as const;

/** Decodes a status as waitpid(2) gives it. A negative one is unknown. */
export function exitOf(status: number): Exit {
  if (status < 0) return {};
  const signal = status & 0x7f;
  return signal === 0 ? { code: (status >> 8) & 0xff } : { signal: signalName(signal) };
}

/** What a record tells the recorder; undefined for those that only steer the session. */
export function capturedFrom(record: TracerRecord): Captured | undefined {
  const { type, pid, number, time, texts } = record;
  if (type === "process") return { type, pid, parent: number || null, time };
  if (type === "reads") return { type, texts };
  if (type === "version") return { type, path: texts[0] ?? "", copy: texts[1] ?? "" };
  if (type === "held") return { type, openForWriting: [...new Set(texts)] };

  const event = observationOf(record);
  if (!event) return undefined;
  if (record.rule) event.rule = record.rule;
  for (const [bit, flag] of record.flags ? FLAGS.entries() : []) {
    if (record.flags & (1 << bit)) Object.assign(event, { [flag]: true });
  }
  const variables = event.kind === "exec" ? texts.slice(3 + event.argv.length) : [];
  if (variables.length === 0) return { type: "event", event };
  return { type: "event", event, env: Object.fromEntries(variables.map(nameAndValue)) };
}

function nameAndValue(variable: string): [string, string] {
  const equals = variable.indexOf("=");
  return [variable.slice(0, equals), variable.slice(equals + 1)];
}

function observationOf(record: TracerRecord): Observation | undefined {
  const { type: kind, time, outcome, number, texts } = record;
  const [first = "", second = "", third = ""] = texts;
  const pid = record.pid || null;
  switch (kind) {
    case "read":
    case "list":
    case "write":
    case "delete":
      return { kind, time, pid, outcome, path: first };
    case "chmod":
      return { kind, time, pid, outcome, path: first, mode: number };
    case "rename":
    case "link":
      return { kind, time, pid, outcome, path: first, to: second };
    case "exec": {
      const argv = texts.slice(3, 3 + Number(third));
      return { kind, time, pid, outcome, path: first, argv, cwd: second, ...(number && { ppid: number }) };
    }
    case "exit":
      return { kind, time, pid, outcome, ...exitOf(number) };
    case "connect": {
      const protocol = PROTOCOLS.find((name) => name === second) ?? "other";
      const port = number < 0 ? null : number;
      return { kind, time, pid, outcome, address: first, port, protocol, ...(third && { host: third }) };
    }
    case "dns":
      return { kind, time, pid, outcome, host: first };
    case "gap": {
      const channels = KERNEL_CHANNELS.filter((channel) => second.split(",").includes(channel));
      return { kind, time, pid, outcome, reason: first, ...(second !== "*" && { channels }) };
    }
    default:
      return undefined;
  }
}
