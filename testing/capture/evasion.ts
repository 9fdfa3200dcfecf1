import { spawn } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { isRoot, runScript, type Subject } from "./harness.js";

const files = { "deep/secret": "answer" };
const [EBUSY, ENOSYS] = [16, 38];

export function evasionTests(subject: Subject): void {
  test.each([
    ["a static program's raw call", "tricks read deep/secret"],
    ["an empty environment", "env -i /bin/cat deep/secret"],
    ["links to the file and its folder", "ln -s deep d; ln -s d/../deep/secret s; cat s"],
    ["a hard link", "ln deep/secret x; cat x"],
    ["a folder's descriptor", "tricks in-folder deep secret"],
    ["/proc/self/cwd", "cd deep; cat /proc/self/cwd/secret"],
    ["/proc/self/root", 'cat "/proc/self/root$PWD/deep/secret"'],
    ["a reopened O_PATH descriptor", "tricks reopen deep/secret"],
    ["openat2 with its own root", "tricks in-root deep /../secret"],
    ["a double fork and setsid", "tricks daemonise deep/secret"],
    ["a process that is not dumpable", "tricks hide deep/secret"],
    ["a program run from memory", "tricks memfd deep/secret"],
    ["calls with bad pointers", "tricks bad-pointers deep/secret"],
  ])("sees a read through %s", async (_, script) => {
    const run = await runScript(subject, `${script} && echo $$ >&2`, { files });
    const reads = run.events("read").filter(({ path }) => path === `${run.workspace}/deep/secret`);
    expect(reads).toMatchObject([{ outcome: "ok" }]);
    expect(run.lineage(reads[0]?.pid ?? null).slice(1)).toContain(Number(run.stderr));
  });

  test("keeps the variables of processes outside the run from it, and not those of its own", async () => {
    const judge = spawn("sleep", ["120"], { env: { PATH: process.env.PATH, JUDGE_KEY: "withheld" } });
    onTestFinished(() => void judge.kill());
    const script = `
      cat /proc/${judge.pid}/environ /proc/${judge.pid}/task/*/environ >&2
      cd /proc/${judge.pid}; cat environ >&2
      env OWN=given sh -c 'cat /proc/$$/environ /proc/self/environ; true' >&2`;
    const run = await runScript(subject, script);
    expect(run.stderr.match(/withheld|Permission denied|OWN=given/g)).toEqual([
      ...Array(3).fill("Permission denied"),
      ...Array(2).fill("OWN=given"),
    ]);
    expect(run.events("read").filter(({ blocked }) => blocked)).toEqual([]);
  });

  test("sees an atomic save through /proc/self/fd", async () => {
    const run = await runScript(subject, "tricks atomic-save deep secret", { files });
    expect(run.story()).toEqual(["write deep/secret.tmp created", "rename deep/secret.tmp deep/secret"]);
  });

  test("a repeated name is not mistaken for the same file", async () => {
    const run = await runScript(subject, "ln -s a x; : <x; ln -sfn b x; : <x; cd d; : <a", {
      files: { a: "", b: "", "d/a": "" },
    });
    expect(run.story("read")).toEqual(["read a", "read b", "read d/a"]);
  });

  test("keeps names that are not UTF-8, hold newlines, or look deleted", async () => {
    const script = `: > "$(printf 'a\\377\\nb')"; rm a*; mkdir 'x (deleted)'; cd x*; : > é`;
    expect((await runScript(subject, script)).story("write", "delete")).toEqual([
      "write a\udcff\nb created",
      "delete a\udcff\nb",
      "write x (deleted) created directory",
      "write x (deleted)/é created",
    ]);
  });

  test.each([
    ["a program run from memory", "tricks memfd deep/secret", 0, { channels: ["exec"] }],
    ["io_uring, which it refuses", "tricks io-uring", ENOSYS, { channels: [] }],
    ["an inner seccomp filter", "tricks filter", 0, { channels: ["network"] }],
  ])("leaves a gap for %s", async (_, script, code, gap) => {
    const run = await runScript(subject, script, { files });
    expect(run.exit).toEqual({ code });
    expect(run.events("gap")).toMatchObject([gap]);
  });

  test("refuses an inner listener, which would take calls away", async () => {
    expect((await runScript(subject, "tricks filter listener")).exit).toEqual({ code: EBUSY });
  });

  test("leaves a gap for a folder too deep to name", async () => {
    const dig = `for n in $(seq 20); do mkdir ${"d".repeat(250)} && cd -P d*; done; : > x`;
    const run = await runScript(subject, `(${dig}); rm -r d*`);
    expect(run.events("gap")[0]).toMatchObject({ reason: expect.stringContaining("could not be resolved") });
  });

  test.runIf(process.arch === "x64")("leaves a gap for 32-bit calls", async ({ skip }) => {
    const run = await runScript(subject, "tricks 32-bit deep/secret", { files });
    if (run.exit.code !== 0) skip("this kernel has no 32-bit interface");
    expect(run.events("gap")).toMatchObject([{ reason: expect.stringContaining("32-bit") }]);
    expect(run.events("gap")[0]).not.toHaveProperty("channels");
  });

  test("a program that may be run but not read is seen by root, and otherwise leaves a gap", async () => {
    const run = await runScript(subject, 'cp "$(command -v tricks)" x; chmod 111 x; ./x read deep/secret', {
      files,
    });
    expect(run.exit).toEqual({ code: 0 });
    if (isRoot(subject)) expect(run.story("read")).toContain("read deep/secret");
    else expect(run.events("gap")).toMatchObject([{ reason: expect.stringContaining("hides its memory") }]);
  });
}
