import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { tempStore } from "../../testing/runs.js";
import { sizeOf } from "../remove.js";
import { split } from "./split.js";

/** Bytes that do not compress, the same every time. */
const noise = (length, seed = "") => createHash("shake128", { outputLength: length }).update(seed).digest();

function sizeAfter(versions) {
  const store = tempStore();
  const hashes = versions.map((bytes) => store.blobs.put(bytes));
  expect(hashes.every((hash, at) => store.blobs.blob(hash).equals(versions[at]))).toBe(true);
  store.db.$client.pragma("wal_checkpoint(truncate)");
  return sizeOf(store.folder);
}

test("parts join up to the bytes that were split, and are bounded", () => {
  const property = fc.property(fc.uint8Array({ maxLength: 3000, size: "max" }), (array) => {
    const parts = split(Buffer.from(array), 5);
    return Buffer.concat(parts).equals(array) && parts.every(({ length }) => length > 0 && length <= 256);
  });
  fc.assert(property, { seed: 1 });
});

test.each([0, 1, 2047, 2048, 32 << 10, 1 << 20, (1 << 20) + 1])(
  "%d bytes come back as they were",
  (length) => {
    expect(sizeAfter([noise(length), Buffer.alloc(length), Buffer.alloc(length, "text ")])).toBeGreaterThan(
      length,
    );
  },
);

test("ten appends to a log take little more than the log", () => {
  const log = noise(8e6);
  expect(sizeAfter(Array.from({ length: 10 }, (_, at) => log.subarray(0, 7e6 + at * 1e5)))).toBeLessThan(
    11e6,
  );
});

test("versions share what lies on both sides of an insertion", () => {
  const file = noise(250e3);
  const edited = (at) =>
    Buffer.concat([file.subarray(0, at * 2500), Buffer.from("new"), file.subarray(at * 2500)]);
  expect(sizeAfter(Array.from({ length: 100 }, (_, at) => edited(at)))).toBeLessThan(25e6 / 7);
});

test("text is compressed", () => {
  const text = Array.from({ length: 100_000 }, (_, at) => `step ${at}: nothing to do\n`).join("");
  expect(sizeAfter([Buffer.from(text)])).toBeLessThan(text.length / 4);
});

test("a file may be the same as a part of a larger one, whichever comes first", () => {
  const large = noise(2e6);
  const [first, second] = split(large, 16);
  expect(sizeAfter([first, large, second])).toBeLessThan(3e6);
});

test.each([
  "update blobs set compressed = x'00' where compressed is not null",
  "update blobs set parts = unhex(hash) where parts is not null",
  "update blobs set data = x'00' where parts is not null",
])("what `%s` damaged is noticed, and mended by the intact file", (statement) => {
  const { blobs, db } = tempStore();
  const bytes = Buffer.from(noise(50e3).toString("hex"));
  const hash = blobs.put(bytes);
  db.$client.exec(statement);
  expect(() => blobs.blob(hash)).toThrow(/damaged/);
  blobs.put(bytes);
  expect(blobs.blob(hash).equals(bytes)).toBe(true);
});

test("a checksum covers every byte of every blob, also past a zero byte", () => {
  const { blobs, db } = tempStore();
  const hashes = ["", "\0\xff one", "\0\xff two"].map((text) => blobs.put(Buffer.from(text, "latin1")));
  const before = blobs.checksumOf(hashes);
  db.$client
    .prepare("update blobs set data = ? where hash = ?")
    .run(Buffer.from("\0\xfe one", "latin1"), hashes[1]);
  expect([before, blobs.checksumOf(hashes)]).toEqual([expect.any(Number), expect.any(Number)]);
  expect(blobs.checksumOf(hashes)).not.toBe(before);
  expect(blobs.checksumOf([...hashes, "0".repeat(64)])).toBeUndefined();
});
