import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { openStore } from "../store/store.js";
import { packagePath } from "../trajectory/package.js";

const SERVER = [
  process.execPath,
  packagePath("node_modules/@modelcontextprotocol/server-everything/dist/index.js"),
];
const PROCTOR = [process.execPath, packagePath("dist/cli/main.js")];
const WARM_UP_CALLS = 200;
/** Calls in a row, so that what one recorder does after a call is not charged to the next contestant. */
const BLOCK = 100;

/** Median milliseconds for one `tools/call` of server-everything's `echo`, over stdio. */
export interface McpRoundTrips {
  direct: number;
  /** Behind the relay, inside `proctor run`. */
  joined: number;
  /** Behind `proctor mcp` alone, where each call is also a turn with a snapshot. */
  standalone: number;
}

/** Takes turns between the three, and fails unless both runs hold every call. */
export async function measureMcpRoundTrip(calls = 1000): Promise<McpRoundTrips> {
  const folder = mkdtempSync(join(tmpdir(), "proctor-bench-"));
  const [store, workspace] = [join(folder, "store"), join(folder, "workspace")];
  mkdirSync(workspace);
  const proxied = [...PROCTOR, "--store", store, "mcp", "--", ...SERVER];
  try {
    const clients = [];
    for (const command of [
      SERVER,
      [...PROCTOR, "--store", store, "run", "--no-audit", "--", ...proxied],
      proxied,
    ])
      clients.push(await connect(command, workspace));
    for (let first = -WARM_UP_CALLS; first < calls; first += BLOCK) {
      for (const client of clients) {
        for (let call = first; call < Math.min(first + BLOCK, calls); call++) {
          const started = performance.now();
          await client.ask("tools/call", { name: "echo", arguments: { message: "hello" } });
          if (call >= 0) client.times.push(performance.now() - started);
        }
      }
    }
    for (const client of clients) await client.close();
    checkRecorded(store, WARM_UP_CALLS + calls);
    const [direct = 0, joined = 0, standalone = 0] = clients.map(
      ({ times }) => times.sort((a, b) => a - b)[calls >> 1],
    );
    return { direct, joined, standalone };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function connect([program = "", ...args]: string[], cwd: string) {
  const child = spawn(program, args, { cwd, stdio: ["pipe", "pipe", "ignore"] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let id = 0;
  async function ask(method: string, params: object): Promise<void> {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`);
    for (;;) {
      const { value, done } = await lines.next();
      if (done) throw new Error(`${args.join(" ")} ended early`);
      if (JSON.parse(value).id === id) return;
    }
  }
  async function close(): Promise<void> {
    child.stdin.end();
    await once(child, "exit");
  }
  await ask("initialize", {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "bench", version: "1" },
  });
  return { ask, close, times: [] as number[] };
}

function checkRecorded(folder: string, expected: number): void {
  const store = openStore(folder);
  const counts = store
    .runs()
    .map(({ id }) => [...store.reader(id).events({ kinds: ["mcp"] })].filter(({ tool }) => tool).length);
  store.close();
  if (counts.length !== 2 || counts.some((count) => count !== expected))
    throw new Error(`Expected two runs of ${expected} calls, and found ${counts.join(" and ")}`);
}
