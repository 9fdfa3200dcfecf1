import fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalJson } from "./chain.js";
import { arePacked, bodiesOf, byProcess, packRead, pidsIn, unpackReads } from "./series.js";

const read = fc.record(
  {
    kind: fc.constantFrom("read", "list"),
    outcome: fc.constantFrom("ok", "failed", "unknown"),
    pid: fc.constantFrom(1, 12, 123, 4_194_304),
    time: fc.integer({ min: 0, max: 1e9 }).map((micros) => (1.7e15 + micros) / 1e3),
    path: fc.string({ unit: fc.constantFrom(...'/a 1"\\\né') }),
  },
  { noNullPrototype: true },
);

test("packed reads of several processes give back each event, its stored text and its process", () => {
  const property = fc.property(fc.array(read, { minLength: 1 }), (events) => {
    const reads = { texts: events.flatMap((event) => packRead(event).texts) };
    expect([arePacked(reads.texts), unpackReads(reads)]).toEqual([true, events]);
    expect(bodiesOf({ type: "reads", cause: 3, first: 9, ...reads })).toEqual(
      events.map((event, at) => canonicalJson({ ...event, cause: 3, id: `e${9 + at}` })),
    );
    const parts = [...byProcess(reads)];
    expect(parts.flatMap(unpackReads)).toEqual(events);
    expect(parts.map((part) => [...pidsIn(part)])).toEqual(
      events.filter(({ pid }, at) => pid !== events[at - 1]?.pid).map(({ pid }) => [pid]),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
