import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isAlive, runScript, type Subject, startScript, until } from "./harness.js";

/** What every back end does. */
export function basicTests(subject: Subject): void {
  test("can work here", async () => {
    expect(await subject.backend.probe()).toBeUndefined();
  });

  test("passes the streams and the exit code through", async () => {
    const run = await startScript(subject, "cat; echo problem >&2; exit 7");
    run.child.stdin.end("typed");
    expect(await run.finish()).toEqual({
      exit: { code: 7 },
      stdout: "typed",
      stderr: "problem\n",
      survivors: [],
    });
  });

  test("passes on a signal, and reports death by it", async () => {
    const run = await startScript(subject, "echo ready; read line");
    await run.said("ready");
    run.capture.signal("SIGTERM");
    expect((await run.finish()).exit).toEqual({ signal: "SIGTERM" });
  });

  test("reports lasting changes by the time of a hold", async () => {
    const run = await startScript(subject, "echo new > made; rm gone; echo ready; read line", {
      files: { gone: "x" },
    });
    await run.said("ready");
    await run.capture.hold();
    expect(run.story()).toEqual(expect.arrayContaining(["write made created", "delete gone"]));
  });

  test("kill ends the whole tree", async () => {
    const run = await startScript(subject, "sleep 600 & echo $! ready; wait");
    await run.said("ready");
    run.capture.kill();
    expect(await run.capture.exited).toEqual({ signal: "SIGKILL" });
    await until(() => !isAlive(Number.parseInt(run.output.stdout, 10)));
  });

  test("what the agent leaves running keeps working after the run", async () => {
    const server = "while [ -e keep ]; do sleep 0.02; done; cat data > copy";
    const run = await runScript(subject, `(${server}) >/dev/null 2>&1 &`, { files: { keep: "", data: "x" } });
    expect(run.exit).toEqual({ code: 0 });
    await until(() => run.child.stdout.closed);
    rmSync(join(run.workspace, "keep"));
    await until(() => existsSync(join(run.workspace, "copy")));
  });
}
