// The first process of a scenario's container: it carries out one order, and reports on its output.
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { packRuns, unpackRuns } from "../store/bundle/transfer.js";
import { openStore } from "../store/store.js";
import { withCleanUps } from "../util/clean-ups.js";
import { messageOf } from "../util/error.js";
import { checkTests } from "./check.js";
import { MOUNTS, type Order, orderSchema, type Report, variablesSchema } from "./containers/protocol.js";
import { attemptFork, type ForkRunOptions, requireConfinement } from "./fork/fork.js";
import { replayOf } from "./fork/plan.js";
import { graderOf } from "./kinds/graders.js";
import { runAttempt, stageFor } from "./runner/attempt.js";
import type { AttemptSpec } from "./runner/attempt-spec.js";
import { loadScenario } from "./suite/load.js";

const PIECE_BYTES = 3 << 18;

const report = (line: Report) =>
  new Promise((written) => process.stdout.write(`${JSON.stringify(line)}\n`, written));

const environment = () => ({ ...process.env, PATH: `${process.env.PATH}:${MOUNTS.agent}` });
const asMounted = (spec: AttemptSpec) => ({
  ...spec,
  scenario: { ...spec.scenario, folder: MOUNTS.scenario },
  inImage: true,
});

function runControl({ spec, confined }: Order & { kind: "control" }): Promise<Report> {
  return withCleanUps(async (defer) => {
    if (confined) await requireConfinement(true);
    const stage = await stageFor(asMounted(spec), { env: environment() }, defer);
    return { control: await graderOf(stage.config.kind)?.control?.({ ...stage, confined }) };
  });
}

async function attempt(
  { fork, control, ...order }: Order & { kind: "attempt" },
  signal: AbortSignal,
): Promise<Report> {
  const store = openStore(mkdtempSync(join(tmpdir(), "proctor-store-")));
  const spec = asMounted(order.spec);
  const options: ForkRunOptions = {
    signal,
    env: environment(),
    control,
    onProgress: (progress) => report({ progress }),
    onWarning: (warning) => report({ warning }),
    onReplayed: (divergences) => report({ divergences }),
  };
  if (fork) unpackRuns(store, [fork.parent], [Buffer.from(fork.bundle, "base64")], "this machine");
  const result = await (fork
    ? attemptFork({ ...replayOf(store.reader(fork.parent), fork), spec }, store, options)
    : runAttempt(spec, store, options));
  for (const [bundle, bytes] of (await packRuns(store, result.runs)).entries()) {
    for (let at = 0; at < bytes.length; at += PIECE_BYTES)
      await report({ piece: { bundle, base64: bytes.toString("base64", at, at + PIECE_BYTES) } });
  }
  return { result };
}

const stop = new AbortController();
const input = createInterface({ input: process.stdin }).on("close", () => stop.abort());
const lines = input[Symbol.asyncIterator]();
const nextLine = async () => JSON.parse((await lines.next()).value);
Object.assign(process.env, variablesSchema.parse(await nextLine()));
const order = orderSchema.parse(await nextLine());
try {
  if (order.kind === "attempt") await report(await attempt(order, stop.signal));
  else if (order.kind === "control") await report(await runControl(order));
  else await report({ proofs: await checkTests(loadScenario(MOUNTS.scenario), { inImage: true }) });
} catch (error) {
  await report({ result: { outcome: "infrastructure-error", reason: messageOf(error), runs: [] } });
}
process.exit();
