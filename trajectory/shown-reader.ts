// A reader that redacts on the way out, for everything that shows a run. Entries can still hold a secret that
// was recognised only later: in a live run, one from an earlier release, or one that a person has decided on.
import type { RunReader } from "./reader.js";
import { createRedactor } from "./redact.js";
import { createKnownSecrets, type Fingerprints } from "./redaction/known.js";

/** Redacts JSON data that holds one of these secrets, and returns any other as it is. */
export function secretRemover(fingerprints: Fingerprints | undefined): <Value>(value: Value) => Value {
  if (!fingerprints) return (value) => value;
  const known = createKnownSecrets(fingerprints);
  return (value) =>
    known.find(JSON.stringify(value) ?? "").length > 0
      ? createRedactor([], fingerprints).value(value)
      : value;
}

const shown = new WeakMap<RunReader, RunReader>();

/** The run with every known secret redacted. File contents are left exact. */
export function shownReader(reader: RunReader): RunReader {
  const result = shown.get(reader) ?? withoutSecrets(reader);
  shown.set(reader, result).set(result, result);
  return result;
}

function withoutSecrets(reader: RunReader): RunReader {
  const fingerprints = reader.fingerprints?.();
  if (!fingerprints) return reader;
  const hide = secretRemover(fingerprints);
  const lists = new WeakMap<readonly unknown[], readonly unknown[]>();
  function hideAll<Item>(items: readonly Item[]): readonly Item[] {
    if (!lists.has(items)) lists.set(items, items.map(hide));
    return lists.get(items) as readonly Item[];
  }
  return {
    ...reader,
    run: hide(reader.run),
    turns: () => hideAll(reader.turns()),
    messages: (options) => hideAll(reader.messages(options)),
    tools: () => hideAll(reader.tools()),
    calls: () => hideAll(reader.calls()),
    call: (id) => hide(reader.call(id)),
    result: (id) => hide(reader.result(id)),
    sideRequests: () => hideAll(reader.sideRequests()),
    *events(filter) {
      // Most events are reads, which hold only a path.
      for (const event of reader.events(filter)) yield event.kind === "read" ? event : hide(event);
    },
    event: (id) => hide(reader.event(id)),
    *terminal() {
      for (const chunk of reader.terminal()) yield hide(chunk);
    },
  };
}
