import { existsSync, linkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { type Subject, startScript, until } from "./harness.js";

/** Long enough for a process that was wrongly let through to show it. A slow machine only weakens the test. */
const A_WHILE_MS = 30;

export function holdTests(subject: Subject): void {
  test("changes wait until every hold is released, while reads go on", async () => {
    const run = await startScript(subject, "read line; cat a; echo x > b", { files: { a: "was read" } });
    await Promise.all([run.capture.hold(), run.capture.hold()]);
    run.child.stdin.end("\n");
    await run.said("was read");
    run.capture.release();
    await sleep(A_WHILE_MS);
    await run.capture.flush();
    expect(existsSync(join(run.workspace, "b"))).toBe(false);
    expect(run.story()).toEqual(["read a"]);
    run.capture.release();
    await run.finish();
    expect(run.story()).toEqual(["read a", "write b created"]);
  });

  test.each([
    ["a change", "echo x > b", "write"],
    ["a connection", "tricks net tcp 127.0.0.1 9", "connect"],
  ] as const)("an agent that is held from its start can read, while %s waits", async (_, command, kind) => {
    let release = () => {};
    const heldUntil = new Promise<void>((resolve) => {
      release = resolve;
    });
    const run = await startScript(subject, `cat a; ${command}`, { files: { a: "was read" }, heldUntil });
    await run.said("was read");
    await sleep(A_WHILE_MS);
    await run.capture.flush();
    expect(run.events(kind)).toEqual([]);
    release();
    await run.finish();
    expect(run.events(kind)).toHaveLength(1);
  });

  test("a narrowed hold lets other changes go on, but none that could show in its folders", async () => {
    const changes = [
      "echo x > in/held/a",
      "echo x > alias",
      "mv in/held/b out",
      "mv c in/held",
      "mv in moved",
    ];
    let narrow: (folders: string[]) => void = () => {};
    const run = await startScript(subject, `${changes.join(" & ")} & echo x > free; echo ready; wait`, {
      files: { "in/held/a": "", "in/held/b": "", c: "" },
      prepare: (workspace) => linkSync(join(workspace, "in/held/a"), join(workspace, "alias")),
      heldUntil: new Promise(() => {}),
      heldOnlyIn: new Promise((resolve) => {
        narrow = resolve;
      }),
    });
    narrow([join(run.workspace, "in/held")]);
    await run.said("ready");
    await until(
      () =>
        run.events("exec").filter(({ path, outcome }) => path.endsWith("/mv") && outcome === "ok").length ===
        3,
    );
    await sleep(A_WHILE_MS);
    await run.capture.flush();
    expect(run.story()).toEqual(["write free created"]);
  });

  test("a hold ends the need for versions, except of files that are still open", async () => {
    const script = "echo x > closed; exec 3> open; echo ready; read line; echo later >&3; rm closed open";
    const run = await startScript(subject, script);
    await run.said("ready");
    expect(await run.capture.hold()).toEqual({ openForWriting: [join(run.workspace, "open")] });
    run.capture.release();
    run.child.stdin.end("\n");
    await run.finish();
    expect(run.versions).toEqual([["open", "later\n"]]);
  });

  test("a hold names a file that is mapped but no longer open", async () => {
    const run = await startScript(subject, "tricks map a", { files: { a: "x" } });
    await run.said("ready");
    expect(await run.capture.hold()).toEqual({ openForWriting: [join(run.workspace, "a")] });
    expect(run.story("write")).toEqual(["write a"]);
  });

  test("a pause stops the tree and drops nothing", async () => {
    const run = await startScript(subject, "echo ready; read line; cat a", { files: { a: "was read" } });
    await run.said("ready");
    run.capture.pause();
    await run.capture.flush();
    run.child.stdin.end("\n");
    await sleep(A_WHILE_MS);
    expect(run.output.stdout).not.toContain("was read");
    run.capture.resume();
    await run.finish();
    expect(run.story()).toEqual(["read a"]);
  });

  test("holds by itself after each top-level command", async () => {
    const script = "sh -c 'touch a; touch b'; sh -c ': > c; kill -9 $$'; : > d";
    const run = await startScript(subject, script, { holdAfterCommands: true });
    for (const [turn, made] of [
      ["a", "b"],
      ["a", "b", "c"],
    ].entries()) {
      await until(() => run.items.filter(({ type }) => type === "held").length > turn);
      expect(run.story()).toEqual(made.map((name) => `write ${name} created`));
      run.capture.release();
    }
    await run.finish();
    expect(run.story().at(-1)).toBe("write d created");
    const beforeHolds = run.items.filter((_, at) => run.items[at + 1]?.type === "held");
    expect(beforeHolds).toMatchObject([{ event: { kind: "exit", code: 0 } }, { event: { kind: "exit" } }]);
  });
}
