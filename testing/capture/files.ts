import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isRoot, runScript, type Subject, startScript } from "./harness.js";

const files = { a: "first", "src/b": "second" };

export function fileTests(subject: Subject): void {
  test.each([
    ["cat a src/../src/./b", ["read a", "read src/b"]],
    ["ls src", ["list src"]],
    ["echo x > new; echo x >> a", ["write new created", "write a"]],
    ["mkdir -p src/deep; mkfifo pipe", ["write src/deep created directory", "write pipe created"]],
    ["tricks read-write a", ["read a", "write a"]],
    ["tricks path-only a", []],
    ["rm src/b; rmdir src", ["delete src/b", "delete src directory"]],
    ["mv a src; mv src lib", ["rename a src/a", "rename src lib directory"]],
    ["tricks exchange a src/b", ["rename a src/b", "write a"]],
    ["ln a hard; ln -s ../a src/soft", ["link a hard", "link a src/soft symbolic"]],
    ["tricks name-temporary new", ["write new created"]],
    ["chmod 600 a", ["chmod a"]],
    ["cat none a/b; ls none/; echo > none/x", ["read none failed", "read a/b failed", "write none/x failed"]],
    [
      "unlink none; rmdir src; ln a src/b",
      ["delete none failed", "delete src directory failed", "link a src/b failed"],
    ],
    ["ln -s loop loop; cat loop", ["link loop loop symbolic", "read loop failed"]],
  ])("records %s", async (script, story) => {
    expect((await runScript(subject, script, { files })).story()).toEqual(story);
  });

  test("predicts what permissions refuse", async () => {
    const run = await runScript(
      subject,
      "chmod 0 a; chmod 555 src; cat a; rm -f src/b; touch src/c; chmod 755 src",
      { files },
    );
    const story = isRoot(subject)
      ? ["read a", "delete src/b", "write src/c created"]
      : ["read a failed", "delete src/b failed", "write src/c failed"];
    expect(run.story("read", "delete", "write")).toEqual(story);
    expect(run.events("chmod").map(({ mode }) => mode)).toEqual([0, 0o555, 0o755]);
  });

  test.runIf(isRoot(subject))("follows root when it becomes another user", async () => {
    const run = await runScript(subject, "chmod 755 .; chmod 600 a; tricks nobody a", { files });
    expect([run.exit.code, ...run.story("read")]).toEqual([13, "read a failed"]);
  });

  test("says nothing of /dev/null and pipes", async () => {
    const run = await runScript(subject, "(echo x > /dev/stdout) | cat /dev/stdin /dev/null > /dev/null");
    expect(run.exit).toEqual({ code: 0 });
    expect(run.events("write")).toEqual([]);
    expect(run.events("read").filter(({ path }) => /^\/dev|pipe/.test(path))).toEqual([]);
  });

  test("reports a repeated read only from another process, or after a change or a flush", async () => {
    const step = (name: string) => `: <a; : <a; echo ${name}; read line`;
    const run = await startScript(
      subject,
      `: <a; cat a a; echo >> a; ${["one", "two", "three"].map(step).join(";")}`,
      { files },
    );
    await run.said("one");
    writeFileSync(join(run.workspace, "a"), "changed from outside");
    run.child.stdin.write("\n");
    await run.said("two");
    await run.capture.flush();
    expect(run.story()).toEqual(["read a", "read a", "write a", "read a", "read a"]);
    run.child.stdin.end("\n\n");
    await run.finish();
    expect(run.story().slice(5)).toEqual(["read a"]);
  });

  test("loses nothing when many processes work at once", async () => {
    const worker = "for n in $(seq 300); do : > $w-$n; done";
    const run = await runScript(subject, `for w in 1 2 3 4; do (${worker}) & done; wait`);
    expect(new Set(run.story("write")).size).toBe(1200);
  });

  test.each([
    ["written, run and deleted", "echo true > s; sh s; rm s", [["s", "true\n"]]],
    ["edited and put back", "cp a keep; echo edit > a; cp keep a", [["a", "edit\n"]]],
    ["renamed over", "echo edit > a; mv src/b a", [["a", "edit\n"]]],
    ["cut short", "echo edit > a; truncate -s 1 a", [["a", "edit\n"]]],
    ["moved with its folder", "mkdir d; echo x > d/s; mv d e; rm e/s", [["e/s", "x\n"]]],
    ["only appended to, or untouched before", "echo 1 >> a; echo 2 >> a; rm src/b", []],
    ["in an ignored tree", "mkdir .git; echo x > .git/s; rm .git/s", []],
  ])("keeps the right versions of a file that is %s", async (_, script, versions) => {
    const run = await runScript(subject, script, { files });
    expect([...new Map(run.versions)]).toEqual(versions);
  });

  // One process, so that each step follows on the last within microseconds.
  test.each([
    ["its working folder changes", "chdir 'two'; open F, 'x'", ["x", "two/x"]],
    [
      "its working folder is renamed",
      "chdir 'one'; open F, 'x'; rename '../one', '../three'; open F, 'x'",
      ["x", "one/x", "three/x"],
    ],
    [
      "a folder becomes a link",
      "open F, 'one/x'; rename 'one', 'three'; symlink 'two', 'one'; open F, 'one/x'",
      ["x", "one/x", "two/x"],
    ],
    [
      "a missing folder becomes a link",
      "open F, 'new/x'; symlink 'two', 'new'; open F, 'new/x'",
      ["x", "new/x failed", "two/x"],
    ],
  ])("a read has its true path just after %s", async (_, steps, paths) => {
    const run = await runScript(subject, `perl -e "open F, 'x'; ${steps}"`, {
      files: { x: "", "one/x": "", "two/x": "" },
    });
    expect(run.story("read")).toEqual(paths.map((path) => `read ${path}`));
  });

  test.each([
    ["dup2 gives its number to another folder", "swap", ["one/x", "two/x"]],
    ["it is renamed", "move", ["one/x", "three/x"]],
    ["it is closed, and another descriptor tries its lock", "lock", ["one/x"]],
    ["it is closed, and another descriptor waits for its lock", "await-lock", ["one/x"]],
  ])("follows a folder that is gone through by descriptor, until %s", async (_, step, paths) => {
    const run = await runScript(subject, `tricks through-folder ${step}`, {
      files: { "one/x": "", "two/x": "" },
    });
    expect([run.exit, run.story("read")]).toEqual([{ code: 0 }, paths.map((path) => `read ${path}`)]);
  });

  test("leaves a gap for a version that is too large", async () => {
    const run = await runScript(subject, "truncate -s 17M big; rm big");
    expect(run.versions).toEqual([]);
    expect(run.events("gap")).toMatchObject([
      { reason: expect.stringContaining("big was not kept: it is larger than 16 MB") },
    ]);
  });
}
