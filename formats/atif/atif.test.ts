import { join } from "node:path";
import { expect, it } from "vitest";
import { tempFolder } from "../../testing/folders.js";
import { bash, claudeSession, eventLines, jsonLines, runsIn } from "../../testing/logs.js";
import { sampleReader } from "../../testing/runs.js";
import { exportAtif } from "./export.js";

const document = (steps, more = {}) => ({
  schema_version: "ATIF-v1.6",
  agent: { name: "a" },
  steps,
  ...more,
});
const screen = (message) => ({
  source: "agent",
  message,
  observation: { results: [{ content: "root@box:/app# " }] },
});
const keystrokes = (...lines) =>
  screen(JSON.stringify({ commands: lines.map((line) => ({ keystrokes: `${line}\n` })) }));
const conversation = (reader) => ({
  turns: reader
    .turns()
    .map(({ number, thread, parentCall, usage }) => [number, thread, parentCall, usage?.input]),
  calls: reader.calls().map(({ time: _, ...call }) => call),
  results: reader.calls().map(({ id }) => ({ ...reader.result(id), time: 0 })),
  messages: reader.messages().map(({ role, text, thread }) => [role, text, thread]),
});

it("finds calls in the text, and follows a continuation without its copied steps", async () => {
  const first = keystrokes("cd src", "rm a");
  const rest = document([
    { ...first, is_copied_context: true },
    screen("<function=execute_bash>\n<parameter=command>rm b</parameter>\n</function>"),
  ]);
  const [run] = await runsIn(document([first], { continued_trajectory_ref: "more.json" }), {
    "more.json": JSON.stringify(rest),
  });
  expect(eventLines(run.events({ kinds: ["delete"] }))).toEqual(["delete /app/src/a", "delete /app/src/b"]);
});

it("follows no reference out of the import's folder", async () => {
  const outside = join(
    tempFolder({ "more.json": JSON.stringify(document([keystrokes("rm b")])) }),
    "more.json",
  );
  for (const reference of [outside, `../../../../../..${outside}`, "https://logs.test/more.json"]) {
    const [run] = await runsIn(document([keystrokes("ls")], { continued_trajectory_ref: reference }));
    expect(run.calls()).toHaveLength(1);
    expect(run.run).toMatchObject({ status: "interrupted", warnings: [expect.stringContaining(reference)] });
  }
});

it("takes the result of Harbor's verifier", async () => {
  const trial = JSON.stringify({ task_name: "hello", verifier_result: { rewards: { reward: 1 } } });
  const [run] = await runsIn(document([keystrokes("ls")]), { "result.json": trial }, "agent/trajectory.json");
  expect([run.tests.status, run.run.source.instanceId]).toEqual(["passed", "hello"]);
});

it("keeps turns, calls and results through export and import", async () => {
  const refused = { ...bash("rm a", "Permission to use Bash has been denied."), isError: true };
  const failed = { ...bash("make", "Exit code 2"), isError: true };
  const main = claudeSession([
    "Go",
    { name: "Task", input: { prompt: "Look" } },
    refused,
    failed,
    bash("ls"),
  ]);
  const inner = claudeSession(
    ["Look", bash("cat key", "k"), { text: "Seen." }],
    { isSidechain: true, timestamp: main[2].timestamp },
    "s",
  );
  const [original] = await runsIn(jsonLines(main.toSpliced(3, 0, ...inner).slice(0, -1)));

  const [copy] = await runsIn(exportAtif(original));

  expect(conversation(copy)).toEqual(conversation(original));
  expect(eventLines(copy.events())).toEqual(eventLines(original.events()));
});

it("puts events under extra, and keeps a free-form call", async () => {
  const call = { name: "apply_patch", input: "*** Begin Patch" };
  const exported = exportAtif(sampleReader({ turns: [{ call, files: { a: "1" } }, { files: { b: "2" } }] }));
  expect(exported.steps[0].tool_calls[0].extra.proctor.events).toMatchObject([{ id: "e1", kind: "write" }]);
  expect(exported.extra.proctor.events).toMatchObject([{ id: "e2" }]);
  expect((await runsIn(exported))[0].calls()).toMatchObject([call]);
});
