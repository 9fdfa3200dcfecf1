// A live run is examined again and again, and reading all its events is a third of that.
import type { RunEvent } from "../../trajectory/event.js";
import type { EventFilter, RunReader } from "../../trajectory/reader.js";

/** Some 30 MB. */
const MOST_KEPT = 100_000;

/**
 * Returns a function that makes ever later readers of one run share its first events. Those must not change
 * meanwhile, as they do at the run's first request and when a secret is taken out of the record.
 */
export function keepingEvents(most = MOST_KEPT): (reader: RunReader) => RunReader {
  const kept: RunEvent[] = [];
  function* allOf(reader: RunReader): Generator<RunEvent> {
    const known = [...kept];
    yield* known;
    let at = known.length;
    for (const event of reader.events({ after: known.at(-1)?.id })) {
      if (at < most) kept[at++] = event;
      yield event;
    }
  }
  return (reader) => {
    const events = (filter?: EventFilter) => (filter ? reader.events(filter) : allOf(reader));
    return { ...reader, events: events as RunReader["events"] };
  };
}
