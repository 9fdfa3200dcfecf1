import { spawnSync } from "node:child_process";
import { chmodSync, copyFileSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isAlive, runScript, type Subject, startScript, until } from "./harness.js";

export function processTests(subject: Subject): void {
  test("records an exec with its arguments, folder, parent and wanted variables", async () => {
    const before = Date.now();
    const run = await runScript(subject, "cd src; CALL_ID=a=b KEY=secret /bin/echo 'two words' ''; true", {
      files: { "src/a": "" },
      reportEnv: ["CALL_ID", "CALL"],
    });
    const exec = run.events("exec").at(-1);
    const [pid, shell] = run.lineage(exec?.pid ?? null);
    expect(exec).toEqual({
      ...{ kind: "exec", outcome: "ok", pid, ppid: shell, time: expect.any(Number) },
      ...{
        path: realpathSync("/bin/echo"),
        argv: ["/bin/echo", "two words", ""],
        cwd: join(run.workspace, "src"),
      },
    });
    expect(run.items).toContainEqual({ type: "event", event: exec, env: { CALL_ID: "a=b" } });
    expect(run.items[0]).toMatchObject({ type: "process", pid: shell, parent: null });
    expect(exec?.time).toBeGreaterThanOrEqual(before);
    expect(exec?.time).toBeLessThan(Date.now() + 1);
  });

  test("keeps very long arguments whole", async () => {
    const { events } = await runScript(subject, '/bin/true "$BIG" $(seq 20000)', {
      env: { BIG: "x".repeat(100_000) },
    });
    const argv = events("exec").at(-1)?.argv ?? [];
    expect([argv.length, argv[1]?.length, argv.at(-1)]).toEqual([20_002, 100_000, "20000"]);
  });

  test("tells PATH probes from programs that failed to start", async () => {
    const script = "chmod +x orphan; env PATH=$PWD/none:/bin true; ./missing; ./plain; ./orphan";
    const run = await runScript(subject, script, { files: { plain: "", orphan: "#!/no/such/shell\n" } });
    expect(run.story("exec")).toEqual(
      ["none/true", "missing", "plain", "orphan"].map((name) => `exec ${name} failed`),
    );
    const inWorkspace = run.events("exec").filter(({ path }) => path.startsWith(run.workspace));
    expect(inWorkspace.map(({ probe }) => probe)).toEqual([true, undefined, undefined, undefined]);
  });

  test("records each end once, by code or by signal", async () => {
    // The shell never reaps the second child, so its signal is known on every kernel.
    const run = await startScript(subject, "sh -c 'exit 3'; sh -c 'kill -USR1 $$' & exec cat");
    await until(() => run.events("exit").length === 2);
    run.child.stdin.end();
    await run.finish();
    expect(run.events("exit")).toMatchObject([{ code: 3 }, { signal: "SIGUSR1" }, { code: 0 }]);
  });

  test("a shell is not upset by jobs that end while it makes a call", async () => {
    const shell = ": & : & : & kill -CONT $$ || exit; : & : & : & exit 0";
    const run = await runScript(subject, `for n in $(seq 40); do sh -c '${shell}' || exit; done`);
    expect(run).toMatchObject({ exit: { code: 0 }, stderr: "" });
  });

  test("a thread's calls belong to its process", async () => {
    const run = await runScript(subject, "exec tricks thread a", { files: { a: "" } });
    expect(run.story()).toEqual(["read a"]);
    expect(run.items.filter(({ type }) => type === "process")).toHaveLength(1);
  });

  test("the agent inherits its signals, limits and environment unchanged", async () => {
    const script = "grep -E '^(Sig(Blk|Ign)|Umask)' /proc/self/status; ulimit -n; env | grep -v PWD";
    const run = await runScript(subject, script, { env: { PATH: "/usr/bin:/bin" } });
    expect(run.stdout).toBe(
      spawnSync("sh", ["-c", script], { env: { PATH: "/usr/bin:/bin" } }).stdout.toString(),
    );
  });

  test("the agent has only its three streams", async () => {
    // The fourth is the folder that ls is reading.
    expect((await runScript(subject, "ls /proc/self/fd")).stdout).toBe("0\n1\n2\n3\n");
  });

  test.each([
    ["no-such-program", 127, "command not found"],
    ["./plain", 126, "Permission denied"],
  ])("%s cannot be started", async (program, code, cause) => {
    const run = await runScript(subject, "", { command: [program], files: { plain: "" } });
    expect(run).toMatchObject({ exit: { code }, stderr: `proctor: cannot run ${program}: ${cause}\n` });
  });

  test("names the survivors, and the tracer leaves after them", async () => {
    const script = "(while [ -e keep ]; do sleep 0.02; done) >/dev/null 2>&1 & echo $! $PPID";
    const run = await runScript(subject, script, { files: { keep: "" } });
    await until(() => run.child.stdout.closed);
    const [survivor = 0, tracer = 0] = run.output.stdout.split(" ").map(Number);
    expect(run.survivors).toContain(survivor);
    expect(isAlive(tracer)).toBe(true);
    rmSync(join(run.workspace, "keep"));
    await until(() => !isAlive(tracer));
  });

  test.each(["tracer", "watchdog", "watchdog and tracer"])(
    "killing the %s ends the tree",
    async (victims) => {
      const run = await startScript(
        subject,
        "(setsid sleep 600 & echo $! $$ $PPID); echo ready; exec sleep 600",
      );
      await run.said("ready");
      const pids = run.output.stdout.split(/\s/, 3).map(Number);
      await run.capture.hold();
      if (victims.includes("watchdog")) process.kill(Number(run.child.pid), "SIGKILL");
      if (victims.includes("tracer")) process.kill(Number(pids[2]), "SIGKILL");
      expect(await run.capture.exited).toEqual({ signal: "SIGKILL" });
      await until(() => !pids.some(isAlive));
      expect(run.events("gap")).toMatchObject([{ reason: expect.stringContaining("tracer stopped") }]);
      expect(await run.capture.hold()).toEqual({ openForWriting: [] });
    },
  );

  test.runIf(subject.uid)("says why a setuid program fails", async () => {
    const prepare = (workspace: string) => {
      copyFileSync("/bin/true", join(workspace, "sudo"));
      chmodSync(join(workspace, "sudo"), 0o4755);
    };
    const { events } = await runScript(subject, "./sudo", { prepare });
    expect(events("gap")).toMatchObject([
      { reason: expect.stringMatching(/sudo.*--capture portable/), channels: [] },
    ]);
  });

  // Bit 21 is CAP_SYS_ADMIN.
  const mayFilterFreely = process.platform === "linux" && /CapEff:\s*\w*[2367abef]\w{5}\n/.test(ownStatus());
  test.runIf(mayFilterFreely && !subject.uid)("a privileged agent can still gain privileges", async () => {
    const { stdout } = await runScript(subject, "grep NoNewPrivs /proc/self/status");
    expect(ownStatus()).toContain(stdout);
  });
}

const ownStatus = () => readFileSync("/proc/self/status", "utf8");
