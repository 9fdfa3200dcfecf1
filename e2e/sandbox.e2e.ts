import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { release } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { notifyBackend, ptraceBackend } from "../proxy/capture/tracer/backends.js";
import { runSandboxed, type SandboxOptions } from "../sandbox/graded/sandbox.js";
import { runScript } from "../testing/capture/harness.js";
import { tempFolder, writeFiles } from "../testing/folders.js";
import { attempt } from "../util/attempt.js";
import { packagePath } from "../util/package.js";

const MB = 2 ** 20;
const env = { PATH: process.env.PATH };

async function shell(script: string, options: Partial<SandboxOptions> = {}) {
  const limits = { wallSeconds: 60, ...options.limits };
  const result = await runSandboxed(["sh", "-c", script], { cwd: tempFolder(), env, ...options, limits });
  return { ...result, stdout: String(result.stdout), stderr: String(result.stderr) };
}

const limited = (limits: Partial<SandboxOptions["limits"]>) => ({ limits: { wallSeconds: 60, ...limits } });
const node = (code: string) => `node -e '${code}'`;
const holding = (megabytes: number) =>
  node(`b = Buffer.alloc(${megabytes * MB}, 1); setTimeout(() => b, 30000)`);

/** /tmp is replaced in any case, so it would prove nothing about other folders. */
function folderOutsideTmp(files: Record<string, string> = {}) {
  const folder = mkdtempSync("/var/tmp/proctor-test-");
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  writeFiles(folder, files);
  return folder;
}

function isRunning(marker: string) {
  const commandOf = (pid: string) => attempt(() => readFileSync(`/proc/${pid}/cmdline`, "utf8"));
  return readdirSync("/proc").some((pid) => commandOf(pid) === `sleep\0${marker}\0`);
}

describe("the seal", () => {
  test("hides a folder, but not the working folder inside it", async () => {
    const secrets = folderOutsideTmp({
      "key.txt": "SECRET",
      "work/in.txt": "mine",
      "work/eval/key.txt": "SECRET",
    });
    const cwd = join(secrets, "work");
    const { stdout } = await shell(
      `cat in.txt; echo made > out.txt
       umount eval; umount -l ${secrets}; unshare -Um umount -l ${secrets}
       cat ../key.txt eval/key.txt /proc/*/root${secrets}/key.txt /proc/*/cwd/../key.txt /proc/1/fd/*/key.txt`,
      { cwd, hidden: [secrets, join(cwd, "eval")] },
    );
    expect(stdout).toBe("mine");
    expect(readFileSync(join(cwd, "out.txt"), "utf8")).toBe("made\n");
  });

  test("hides single files, and leaves only the named folders writable", async () => {
    const root = folderOutsideTmp({ key: "SECRET", "open/a": "", "open/fixed/a": "shown" });
    const { stdout } = await shell(
      `cd ${root}; cat key open/fixed/a; mount -o remount,rw /; touch new open/new open/fixed/new /tmp/own && exit
       test -e /tmp/own && echo " own"`,
      { hidden: [join(root, "key")], writable: [join(root, "open")], readable: [join(root, "open/fixed")] },
    );
    expect(stdout).toBe("shown own\n");
    expect(["new", "open/new", "open/fixed/new"].filter((name) => existsSync(join(root, name)))).toEqual([
      "open/new",
    ]);
  });

  test("gives no capability, disk, kernel setting or stray descriptor", async () => {
    const { stdout } = await shell(
      `grep CapEff /proc/self/status; find /dev -type b; test -w /proc/sys/kernel/core_pattern && echo writable
       readlink /proc/1/cwd; ls /proc/$$/fd`,
    );
    expect(stdout).toBe("CapEff:\t0000000000000000\n0\n1\n2\n");
  });

  test("has its own loopback, and reaches no server outside", async () => {
    const socket = join(folderOutsideTmp(), "socket");
    const tcp = createServer().listen(0, "127.0.0.1");
    const servers = [tcp, createServer().listen(socket)];
    await Promise.all(servers.map((server) => once(server, "listening")));
    onTestFinished(() => servers.forEach((server) => void server.close()));
    const { port } = tcp.address() as AddressInfo;
    const { stdout } = await shell(
      node(`const reach = (to) => new Promise((say) => net.connect(to, () => say("yes")).on("error", () => say("no")));
        const own = net.createServer().listen(${port === 4000 ? 4001 : 4000}, async () => {
          console.log(await reach(own.address().port), await reach(${port}), await reach("${socket}"));
          process.exit();
        })`),
    );
    expect(stdout).toBe("yes no no\n");
  });

  test("holds for an ordinary user", async () => {
    const root = folderOutsideTmp({ "secrets/key": "SECRET", "work/a": "mine" });
    cpSync(packagePath("dist/native/sandbox"), join(root, "sandbox"));
    chmodSync(root, 0o755);
    const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
    const { stdout } = await shell("echo > /dev/null > /tmp/own && cat a ../secrets/key", {
      cwd: join(root, "work"),
      hidden: [join(root, "secrets")],
      async launch([, records = "", ...rest], options) {
        chmodSync(records, 0o777);
        spawnSync(join(root, "sandbox"), [records, ...rest], { ...options, ...user });
      },
    });
    expect(stdout).toBe("mine");
  });

  test.each([notifyBackend, ptraceBackend])("can be traced by $name", async (backend) => {
    const cwd = tempFolder({ note: "mine" });
    const reads: string[] = [];
    const { stdout } = await shell("cat note", {
      cwd,
      async launch(command) {
        const { events } = await runScript({ backend }, "", { command, cwd });
        reads.push(...events("read").map(({ path }) => path));
      },
    });
    expect(stdout).toBe("mine");
    expect(reads).toContain(join(cwd, "note"));
  });

  test("counts the CPU time of children that nobody waits for", async () => {
    const script = `import os, signal, time
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
for _ in range(40):
    if os.fork() == 0:
        while time.process_time() < 0.1: pass
        os._exit(0)
    try: os.wait()
    except ChildProcessError: pass`;
    expect((await shell(`python3 -c '${script}'`, limited({ cpuSeconds: 1 }))).exceeded).toBe("cpu");
  });

  test("has the kernel cap processes, even while the supervisor is not running", async () => {
    const cwd = tempFolder();
    const script = `import os, time
def wait_for(name):
    while not os.path.exists(name): time.sleep(0.01)
open("ready", "w")
wait_for("stopped")
try:
    for count in range(60):
        if os.fork() == 0: os.execlp("sleep", "sleep", "50")
except OSError: print(count, flush=True)
open("done", "w")
time.sleep(50)`;
    const until = (name: string) => vi.waitUntil(() => existsSync(join(cwd, name)), { timeout: 50_000 });
    const { exceeded, stdout } = await shell(`exec python3 -c '${script}'`, {
      cwd,
      ...limited({ processes: 15 }),
      async launch([helper = "", ...args], options) {
        const supervisor = spawn(helper, args, { ...options, stdio: "ignore" });
        const exited = once(supervisor, "exit");
        await until("ready");
        supervisor.kill("SIGSTOP");
        writeFiles(cwd, { stopped: "" });
        await until("done").finally(() => supervisor.kill("SIGCONT"));
        await exited;
      },
    });
    expect(exceeded).toBe("processes");
    const isUncapped =
      process.getuid?.() === 0 && release().localeCompare("6.14", "en", { numeric: true }) < 0;
    if (!isUncapped) expect(Number.parseInt(stdout, 10)).toBeLessThanOrEqual(15 + 16);
  });

  test("keeps the wall limit while the sampling is held up", async () => {
    // Stops the supervisor's second thread until it is ended.
    const holdUp = `import ctypes, os, subprocess, sys
supervisor = subprocess.Popen(sys.argv[1:])
threads = set()
while not threads and supervisor.poll() is None:
    threads = set(map(int, os.listdir(f"/proc/{supervisor.pid}/task"))) - {supervisor.pid}
ATTACH, ALL_THREADS = 16, 0x40000000
for thread in threads:
    if ctypes.CDLL(None).ptrace(ATTACH, thread, None, None) == 0:
        while os.WIFSTOPPED(os.waitpid(thread, ALL_THREADS)[1]): pass
supervisor.wait()`;
    const { exceeded } = await shell("sleep 50", {
      ...limited({ wallSeconds: 0.5 }),
      launch: (command, options) => once(spawn("python3", ["-c", holdUp, ...command], options), "exit"),
    });
    expect(exceeded).toBe("wall");
  });

  test("counts files in /tmp as memory", async () => {
    const { exceeded } = await shell(
      "head -c 60m /dev/zero > /tmp/a; sleep 30",
      limited({ memoryBytes: 40 * MB }),
    );
    expect(exceeded).toBe("memory");
  });
});

describe.each([false, true])("with unsealed: %s", (unsealed) => {
  const run = (script: string, options: Partial<SandboxOptions> = {}) =>
    shell(script, { ...options, unsealed });

  test("streams, codes and signals come through", async () => {
    const input = "0123456789".repeat(100_000);
    const result = await run("cat /dev/stdin; echo oops > /dev/stderr; exit 3", { input });
    expect(result).toMatchObject({
      code: 3,
      signal: null,
      exceeded: undefined,
      stdout: input,
      stderr: "oops\n",
    });
    expect(await run("kill -SEGV $$")).toMatchObject({ code: null, signal: "SIGSEGV" });
    const missing = await runSandboxed(["no-such-program"], {
      cwd: tempFolder(),
      env,
      unsealed,
      ...limited({}),
    });
    expect(missing.code).toBe(127);
  });

  test("a daemon ends with the program", async () => {
    const marker = `600.${process.pid}`;
    expect((await run(`(setsid sleep ${marker} &); sleep 0.1`)).code).toBe(0);
    expect(isRunning(marker)).toBe(false);
  });

  test.each([
    ["cpu", "for i in 1 2 3; do (while :; do :; done &) ; done; sleep 30", { cpuSeconds: 0.2 }],
    ["wall", "sleep 30", { wallSeconds: 0.2 }],
    ["memory", `${holding(90)} & ${holding(90)}`, { memoryBytes: 170 * MB }],
    ["output", "yes", { outputBytes: MB }],
    ["processes", "for i in $(seq 20); do sleep 30 & done; wait", { processes: 10 }],
  ])("the %s limit counts the whole tree", async (name, script, limits) => {
    const result = await run(script, limited(limits));
    expect(result.exceeded).toBe(name);
    expect(result.stdout.length).toBeLessThanOrEqual(MB);
  });

  test("usage is the program's own, and reserved address space is free", async () => {
    const idle = await run("sleep 0.3");
    expect(idle.cpuSeconds).toBeLessThan(0.1);
    expect(idle.peakMemoryBytes).toBeLessThan(10 * MB);
    const busy = await run(node(`Buffer.alloc(${100 * MB}, 1)`), limited({ memoryBytes: 256 * MB }));
    expect(busy).toMatchObject({ code: 0, exceeded: undefined });
    expect(busy.peakMemoryBytes).toBeGreaterThan(100 * MB);
  });
});
