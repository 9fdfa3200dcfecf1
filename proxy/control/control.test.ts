import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { tempFolder } from "../../testing/folders.js";
import { joinControl } from "./client.js";
import { createLineCutter } from "./lines.js";
import { socketIn, tokenIn } from "./protocol.js";
import { startControl } from "./server.js";

async function listening(scratch = tempFolder()) {
  const heard = [];
  const control = await startControl(scratch, {
    notes: (about) => ({
      async message(body) {
        await new Promise(setImmediate);
        heard.push([about, body]);
      },
      closed: () => heard.push("closed"),
    }),
  });
  onTestFinished(control.close);
  return { control, heard };
}

test("messages arrive in order, and `ask` waits until its own has been handled", async () => {
  const { control, heard } = await listening();
  const client = await joinControl(control.folder, "notes", "a");
  client.tell(1);
  await client.ask(2);
  expect(heard).toEqual([
    ["a", 1],
    ["a", 2],
  ]);
  await client.close();
  await expect.poll(() => heard.at(-1)).toBe("closed");
});

test("nothing is heard without the token, which only this user can read", async () => {
  const { control, heard } = await listening();
  expect(statSync(control.folder).mode & 0o077).toBe(0);
  const token = readFileSync(tokenIn(control.folder), "utf8");
  expect(await joinControl(control.folder, "constructor", null)).toBeUndefined();
  for (const greeting of ["{}", "not json", '{"channel":"notes"}', "[]"])
    await connect(socketIn(control.folder)).end(`${greeting}\n{"body":1}\n`).toArray();
  writeFileSync(tokenIn(control.folder), "x".repeat(token.length));
  expect(await joinControl(control.folder, "notes", null)).toBeUndefined();
  expect(heard).toEqual([]);
});

test("a client outlives its run without waiting for it", async () => {
  const { control, heard } = await listening();
  const client = await joinControl(control.folder, "notes", "a");
  await control.close();
  await client.ask(1);
  expect(heard).toEqual(["closed"]);
  expect(await joinControl(control.folder, "notes", "a")).toBeUndefined();
});

test("works when the scratch folder's path is too long for a socket", async () => {
  const scratch = join(tempFolder(), "x".repeat(120));
  mkdirSync(scratch);
  const { control } = await listening(scratch);
  expect(await joinControl(control.folder, "notes", "a")).toBeDefined();
});

test("cutting lines loses no byte, however they arrive", () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: fc.constantFrom("a", "\n", "é") })), (chunks) => {
      const cutter = createLineCutter(6);
      const pieces = [...chunks.flatMap((chunk) => cutter.push(Buffer.from(chunk))), ...cutter.end()];
      const text = chunks.join("");
      expect(Buffer.concat(pieces.map(({ bytes }) => bytes)).toString()).toBe(text);
      expect(pieces.filter(({ whole }) => whole).map(({ bytes }) => bytes.toString())).toEqual(
        (text.match(/[^\n]*\n|[^\n]+/g) ?? []).filter((line) => Buffer.byteLength(line) <= 6),
      );
    }),
    { seed: 1 },
  );
});
