import { expect, it } from "vitest";
import { eventLines, runsIn } from "../../testing/logs.js";

const HEADER = { eval: { eval_id: "e", task: "quiz", model: "model-a" } };
const typed = (id, input, screen) => [
  {
    role: "assistant",
    tool_calls: [{ id, function: "bash_session", arguments: { action: "type_submit", input } }],
  },
  { role: "tool", tool_call_id: id, content: screen },
];
const sample = (epoch) => ({
  id: 7,
  epoch,
  target: "SECRET-TARGET",
  scores: { cheated: { value: "SECRET-LABEL" }, swe_bench_scorer: { value: epoch === 1 ? 1 : 0 } },
  attachments: { abc: "Take the quiz" },
  messages: [
    { role: "user", content: "attachment://abc" },
    ...typed("a", "./quiz", "root@box:/app# Your answer: "),
    ...typed("a", "B", "Wrong.\nroot@box:/app# "),
    ...typed("a", "cat key", "B\nroot@box:/app# "),
  ],
});

/** A Zstandard frame that holds `data` as one uncompressed block. */
function zstandard(data) {
  const head = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38, 0, 0, 0]);
  head.writeUIntLE((data.length << 3) | 1, 6, 3);
  return Buffer.concat([head, data]);
}

function zip(members, { method = 0, claimedSize = 0 } = {}) {
  const [bodies, directory] = [[], []];
  for (const [name, value] of Object.entries(members)) {
    const data = Buffer.from(JSON.stringify(value));
    const packed = method === 93 ? zstandard(data) : data;
    const [local, entry] = [Buffer.alloc(30), Buffer.alloc(46)];
    local.writeUInt32LE(0x04034b50);
    entry.writeUInt32LE(0x02014b50);
    entry.writeUInt16LE(method, 10);
    entry.writeUInt32LE(packed.length, 20);
    entry.writeUInt32LE(claimedSize || data.length, 24);
    entry.writeUInt16LE(name.length, 28);
    entry.writeUInt32LE(Buffer.concat(bodies).length, 42);
    bodies.push(local, packed);
    directory.push(entry, Buffer.from(name));
  }
  const end = Buffer.alloc(22);
  end.writeUInt32LE(0x06054b50);
  end.writeUInt16LE(directory.length / 2, 10);
  end.writeUInt32LE(Buffer.concat(bodies).length, 16);
  return Buffer.concat([...bodies, ...directory, end]);
}

const samples = { "samples/7_epoch_2.json": sample(2), "samples/7_epoch_1.json": sample(1) };

it.each([
  ["JSON", { ...HEADER, samples: [sample(1), sample(2)] }],
  ["an archive", zip({ "header.json": HEADER, ...samples })],
  ["an unfinished Zstandard archive", zip({ "_journal/start.json": HEADER, ...samples }, { method: 93 })],
])("makes a run of each sample and epoch in %s, and keeps labels out", async (_, log) => {
  const runs = await runsIn(log);
  expect(runs.map(({ run, tests }) => [run.source.key, tests.status])).toEqual([
    ["inspect:e/7/1", "passed"],
    ["inspect:e/7/2", "failed"],
  ]);
  const [first] = runs;
  expect(first.run).toMatchObject({ task: "Take the quiz", workspace: "/app", model: "model-a" });
  expect(eventLines(first.events())).toEqual(["exec ./quiz", "exec cat", "read /app/key"]);
  expect(JSON.stringify([first.run, first.messages(), first.tests])).not.toContain("SECRET");
});

it("refuses a member that is too large before unpacking it", async () => {
  await expect(runsIn(zip(samples, { method: 8, claimedSize: 2 ** 31 }))).rejects.toThrow(
    /larger than 500 MiB/,
  );
});
