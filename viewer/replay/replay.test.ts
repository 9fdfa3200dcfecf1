import { spawn } from "node-pty";
import { expect, onTestFinished, test } from "vitest";
import { PROCTOR, proctor } from "../../testing/cli.js";
import { sampleRun, tempStore } from "../../testing/runs.js";
import { readTrajectory } from "../../trajectory/trajectory.js";
import { replayCommand, turningPoints } from "./exec.js";
import { frameOf } from "./frame.js";

const fixedThenBroken = () =>
  sampleRun({
    files: { state: "broken\n" },
    turns: [
      { command: "cat state", output: "broken" },
      { command: "fix", files: { state: "fixed\n" } },
      { command: "spoil", files: { state: "spoilt\n" } },
    ],
  });

test("runs a command on a fresh copy of each distinct snapshot, and stores the results", async () => {
  const store = tempStore(fixedThenBroken());
  const replay = await replayCommand(store, "last", { command: "mkdir once && grep fixed state" });
  expect(replay.results).toMatchObject([
    { turn: 0, status: "failed", exitCode: 1, output: "" },
    { turn: 1, status: "failed", sameAs: 0 },
    { turn: 2, status: "passed", output: "fixed" },
    { turn: 3, status: "failed" },
  ]);
  expect(turningPoints(replay)).toBe(
    "The command fails at the start, then begins to pass after turn 2, then begins to fail after turn 3.",
  );
  expect(store.latest("last", "replay").value).toEqual(replay);
});

test("tells a command that hangs from one that cannot be run", async () => {
  const store = tempStore(sampleRun());
  const first = async (options) => (await replayCommand(store, "last", options)).results[0];
  expect(await first({ command: "sleep 600", timeoutSeconds: 0.1 })).toMatchObject({
    status: "failed",
    timedOut: true,
  });
  expect(await first({ command: "./not-there" })).toMatchObject({ status: "error" });
});

test("a frame shows escapes as text and marks changes that are not the agent's", () => {
  const run = sampleRun({
    turns: [{ command: "echo \x1b[2J", output: "\x1b]0;x\x07", files: { "\x1bc": "\x1b[1m\n" } }],
  });
  run.events[0].actor = "external";
  const frame = frameOf(readTrajectory(run), 1).join("\n");
  expect(frame).not.toContain("\x1b");
  expect(frame).toContain("$ echo \\x1b[2J");
  expect(frame).toContain("Not the agent's change (external)");
});

test("in a pipe, replay prints every turn from the one given", async () => {
  const { stdout } = await proctor(["replay", "last", "--turn", "2"], {
    store: tempStore(fixedThenBroken()).folder,
  });
  expect(stdout.match(/Turn \d/g)).toEqual(["Turn 2", "Turn 3"]);
  expect(stdout).toContain("-broken\n+fixed");
});

test("in a terminal, keys step through the turns", async () => {
  const [node, ...main] = PROCTOR;
  const terminal = spawn(node, [...main, "replay", "last", "--store", tempStore(fixedThenBroken()).folder], {
    env: {},
  });
  onTestFinished(() => terminal.kill());
  const keys = ["\x1b[C", " ", "\x1b[D", "q"];
  let screen = "";
  terminal.onData((data) => {
    screen += data;
    if (screen.endsWith("q quit ")) terminal.write(keys.shift());
  });
  const { exitCode } = await new Promise((resolve) => terminal.onExit(resolve));
  expect([exitCode, screen.match(/\d(?= of 3)/g)]).toEqual([0, ["1", "2", "3", "2"]]);
});
