// `npm run bench [NAME...]`: each row beside its peer, in one run.
import { cpus, loadavg } from "node:os";
import { messageOf } from "../util/error.js";
import { claudeCode } from "./agents.js";
import { feedback } from "./feedback.js";
import { importAtScale, importBesideAtifScan, importBesideProofOfDone } from "./import.js";
import { longRun } from "./long-run.js";
import { mcpRoundTrip } from "./mcp.js";
import { ms, type Row } from "./measure.js";
import { modelProxy } from "./model-proxy.js";
import { ruleAudit } from "./rules.js";
import { snapshots } from "./snapshots.js";
import { storeSize } from "./store-size.js";
import { grep, opens } from "./tracing.js";
import { cBuilds, pytest, startUp } from "./workloads.js";

const BENCHMARKS: Record<string, () => Promise<Row[]>> = {
  opens,
  grep,
  "opens-busy": () => opens(true),
  "grep-busy": () => grep(true),
  make: cBuilds,
  pytest,
  "claude-code": claudeCode,
  feedback,
  "start-up": startUp,
  snapshots,
  "long-run": longRun,
  import: importAtScale,
  "atif-scan": importBesideAtifScan,
  everyday: importBesideProofOfDone,
  "store-size": storeSize,
  "model-proxy": modelProxy,
  mcp: mcpRoundTrip,
  async viewer() {
    const { open, step } = await (await import("./viewer.js")).measureViewer();
    return [
      {
        work: "Viewer, 2,000 turns and a million events",
        measured: `opens in ${ms(open)}; steps in ${ms(step.diff)} to a diff, ${ms(step.events)} to events`,
        target: { text: "1 s, 100 ms", met: open < 1000 && Math.max(step.diff, step.events) < 100 },
      },
    ];
  },
  rules: ruleAudit,
};

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown) {
  console.error(`No benchmark is called "${unknown}". Choose from: ${Object.keys(BENCHMARKS).join(", ")}`);
  process.exit(2);
}

console.log(
  `${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}, load ${loadavg()[0]?.toFixed(1)}\n`,
);
console.log("| Work | Measured | Target |\n|---|---|---|");
for (const [name, benchmark] of Object.entries(BENCHMARKS)) {
  if (asked.length > 0 && !asked.includes(name)) continue;
  try {
    for (const { work, measured, target } of await benchmark()) {
      const result = target?.met ? "met" : target?.isOutOfReach ? "out of reach" : "missed";
      console.log(`| ${work} | ${measured} | ${target ? `${target.text}: ${result}` : ""} |`);
    }
  } catch (error) {
    console.log(`| ${name} | not measured: ${messageOf(error)} | |`);
    process.exitCode = 1;
  }
}
