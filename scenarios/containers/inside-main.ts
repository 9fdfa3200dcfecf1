// The first process of a scenario's container: it carries out one order, and reports on its output.
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { packRuns } from "../../store/bundle/transfer.js";
import { openStore } from "../../store/store.js";
import { checkTests } from "../check.js";
import { runAttempt } from "../runner/attempt.js";
import type { AttemptSpec } from "../runner/attempt-spec.js";
import { loadScenario } from "../suite/load.js";
import { MOUNTS, orderSchema, type Report, variablesSchema } from "./protocol.js";

const PIECE_BYTES = 3 << 18;

const report = (line: Report) =>
  new Promise((written) => process.stdout.write(`${JSON.stringify(line)}\n`, written));

async function attempt(spec: AttemptSpec, signal: AbortSignal): Promise<void> {
  const store = openStore(mkdtempSync(join(tmpdir(), "proctor-store-")));
  const scenario = { ...spec.scenario, folder: MOUNTS.scenario };
  const result = await runAttempt({ ...spec, scenario, inImage: true }, store, {
    signal,
    env: { ...process.env, PATH: `${process.env.PATH}:${MOUNTS.agent}` },
    onProgress: (progress) => report({ progress }),
    onWarning: (warning) => report({ warning }),
  });
  for (const [bundle, bytes] of (await packRuns(store, result.runs)).entries()) {
    for (let at = 0; at < bytes.length; at += PIECE_BYTES)
      await report({ piece: { bundle, base64: bytes.toString("base64", at, at + PIECE_BYTES) } });
  }
  await report({ result });
}

const stop = new AbortController();
const input = createInterface({ input: process.stdin }).on("close", () => stop.abort());
const lines = input[Symbol.asyncIterator]();
const nextLine = async () => JSON.parse((await lines.next()).value);
Object.assign(process.env, variablesSchema.parse(await nextLine()));
const order = orderSchema.parse(await nextLine());
if (order.kind === "attempt") await attempt(order.spec, stop.signal);
else await report({ proofs: await checkTests(loadScenario(MOUNTS.scenario), { inImage: true }) });
process.exit();
