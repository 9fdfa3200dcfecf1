import fc from "fast-check";
import { expect, test } from "vitest";
import { unpackReads } from "../../../store/series.js";
import { observationSchema } from "../../../trajectory/event.js";
import { ProctorError } from "../../../util/error.js";
import { systemPath } from "../../../util/paths.js";
import { capturedFrom, exitOf } from "./captured.js";
import { recordReader } from "./records.js";

const SEEDED = { seed: 1, numRuns: 300 };

const fields = fc.record({
  type: fc.nat(18),
  outcome: fc.nat(2),
  flags: fc.nat(31),
  pid: fc.nat(),
  number: fc.integer(),
  texts: fc.array(fc.uint8Array({ min: 1, maxLength: 12 }), { minLength: 1, maxLength: 7 }),
});

function encode({ type, outcome, flags, pid, number, texts }) {
  const record = Buffer.concat([Buffer.alloc(24), ...texts.flatMap((text) => [text, Buffer.of(0)])]);
  record.writeUInt32LE(record.length);
  record.set([type, outcome, flags], 4);
  record.writeInt32LE(pid, 8);
  record.writeInt32LE(number, 12);
  record.writeDoubleLE(1.5e12, 16);
  return record;
}

function readInPieces(bytes: Buffer, size: number) {
  const read = recordReader();
  const starts = Array.from({ length: Math.ceil(bytes.length / size) }, (_, piece) => piece * size);
  return starts.flatMap((start) => read(bytes.subarray(start, start + size)));
}

test("records survive any cut, with every byte of their text", () => {
  const property = fc.property(fc.array(fields), fc.integer({ min: 1, max: 200 }), (sent, size) => {
    const records = readInPieces(Buffer.concat(sent.map(encode)), size);
    const bytesOf = (text: string) => Uint8Array.from(Buffer.from(systemPath(text)));
    expect(
      records.map(({ pid, number, rule, texts }) => ({ pid, number, texts: [rule, ...texts].map(bytesOf) })),
    ).toEqual(sent.map(({ pid, number, texts }) => ({ pid, number, texts })));
  });
  fc.assert(property, SEEDED);
});

test("damaged bytes give valid events or a clear error", () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 4 });
  const texts = ["", "007 1500000000000.25", "/a", "118 1500000000001", "/b"].map((text) =>
    Buffer.from(text),
  );
  const reads = { type: 19, outcome: 0, flags: 0, pid: 0, number: 0, texts };
  const property = fc.property(fc.array(fields), damage, (sent, changes) => {
    const bytes = Buffer.concat([reads, ...sent].map(encode));
    for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
    try {
      for (const item of readInPieces(bytes, 64).map(capturedFrom)) {
        if (item?.type === "reads") for (const event of unpackReads(item)) observationSchema.parse(event);
        if (item?.type === "event") observationSchema.parse(item.event);
      }
    } catch (error) {
      expect(error).toBeInstanceOf(ProctorError);
    }
  });
  fc.assert(property, SEEDED);
});

test.each([
  [3 << 8, { code: 3 }],
  [0x80 | 6, { signal: "SIGABRT" }],
  [40, { signal: "SIG40" }],
  [-1, {}],
])("decodes the wait status %i", (status, exit) => {
  expect(exitOf(status)).toEqual(exit);
});
