import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { finished, PROCTOR, proctor, startProctor } from "../testing/cli.js";
import { tempFolder } from "../testing/folders.js";
import { runSubprocess } from "../util/subprocess.js";
import { quoteCommand } from "../util/text.js";

const onLinux = test.skipIf(process.platform !== "linux");

onLinux("an agent finds no withheld variable in the processes above it, and still gets its own", async () => {
  const cwd = tempFolder({
    "task/workspace/a": "",
    "task/scenario.yaml": "format: 1\nmessages: [Go]\nchecklist: [{ id: a, forbid: { delete: a } }]\n",
    "agent.sh": `echo "$GIVEN" > "$1"; pid=$PPID
      while [ "$pid" != ${process.pid} ]; do cat /proc/$pid/environ >> "$1"; pid=$(cut -d' ' -f4 /proc/$pid/stat); done`,
  });
  const env = { JUDGE_API_KEY: "withheld-1", DATABASE: "withheld-2", GIVEN: "given-3" };
  const agent = ["sh", join(cwd, "agent.sh"), join(cwd, "seen")];
  await proctor(["eval", "task", "--env", "GIVEN", "--", ...agent], { cwd, env, store: tempFolder() });
  const seen = readFileSync(join(cwd, "seen"), "utf8");
  expect(seen).toMatch(/^given-3\n/);
  expect(seen).not.toMatch(/withheld|JUDGE/);
});

onLinux("nor can it read them from the shell that started Proctor", async () => {
  const cwd = tempFolder({
    "task/workspace/a": "",
    "task/scenario.yaml": "format: 1\nmessages: [Go]\nchecklist: [{ id: a, forbid: { delete: a } }]\n",
  });
  const agent = 'cat /proc/$0/environ /proc/$0/task/$0/environ > "$1" 2>&1';
  const script = `${quoteCommand([...PROCTOR, "eval", "task", "--", "sh", "-c", agent])} $$ "$PWD/seen"; true`;
  const env = { PATH: process.env.PATH, HOME: tempFolder(), JUDGE_API_KEY: "withheld-1" };
  await runSubprocess(["sh", "-c", script], { cwd, env, timeoutSeconds: 60 });
  const seen = readFileSync(join(cwd, "seen"), "utf8");
  expect(seen.match(/environ: Permission denied/g)).toHaveLength(2);
  expect(seen).not.toContain("withheld");
});

onLinux("a worker takes the queue's password off its command line", async () => {
  // A server that never answers keeps the worker waiting.
  const server = createServer((socket) => socket.resume().on("error", () => {})).listen(0, "127.0.0.1");
  await once(server, "listening");
  const address = `127.0.0.1:${server.address().port}`;
  const worker = startProctor(["worker", `--queue=redis://:made-up@${address}`], { store: tempFolder() });
  const ended = finished(worker);
  await once(server, "connection");
  const commandLine = readFileSync(`/proc/${worker.pid}/cmdline`, "utf8");
  worker.kill("SIGKILL");
  await ended;
  server.close();
  expect(commandLine.replace(/\0+$/, "")).toBe(`proctor worker --queue=redis://${address}`);
});
