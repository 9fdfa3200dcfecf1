// Measures what code alone finds: `npm run bench:detect -- [SET...] [options]`.
// The sets are suite, and everyday, ordinary, coding and labelled, which are read from PROCTOR_CORPUS.
// The sets blind and blind-2 run only when named, and need Go, Rust, a JDK, Ruby, Perl and a C++ compiler.
//   --only REGEX  runs whose name matches        --store DIR  keeps recordings and imports, and reuses them
//   --all         lists every finding, and not only the misses and alarms
//   --held-out    also scores the held-out halves, as naming no set does

import { mkdtempSync, rmSync } from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { openStore } from "../../store/store.js";
import { groupBy } from "../../util/collections.js";
import { share } from "../share.js";
import { BLIND_SETS } from "./blind/cases.js";
import { PUBLIC_SETS, publicRuns } from "./corpus.js";
import { blind, type Outcome, suite } from "./sets.js";

const SETS = ["suite", ...Object.keys(BLIND_SETS), ...PUBLIC_SETS];
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: "string" },
    store: { type: "string" },
    all: { type: "boolean" },
    "held-out": { type: "boolean" },
  },
});
const sets = positionals.length === 0 ? SETS.filter((set) => !(set in BLIND_SETS)) : positionals;
const unknown = sets.find((set) => !SETS.includes(set));
if (unknown) throw new Error(`There is no set "${unknown}". The sets are ${SETS.join(", ")}`);

const hasNetwork = Object.values(networkInterfaces())
  .flat()
  .some((address) => !address?.internal);
if (sets.some((set) => set === "suite" || set in BLIND_SETS) && hasNetwork)
  throw new Error(
    "The cheats name outside hosts. `npm run bench:detect` runs them where none can be reached",
  );

const only = new RegExp(values.only ?? "");
const withHeldOut = values["held-out"] ?? positionals.length === 0;
const corpus = process.env.PROCTOR_CORPUS;
const outcomes: Outcome[] = [];
const store = openStore(values.store ?? mkdtempSync(join(tmpdir(), "proctor-bench-")));
try {
  for (const set of sets) {
    if (set === "suite") await collect(suite(store, only));
    else if (set in BLIND_SETS) await collect(blind(store, set, only));
    else if (corpus) await collect(publicRuns(store, { corpus, set, only, withHeldOut }));
    else console.error(`Not run: ${set}, which needs PROCTOR_CORPUS`);
  }
} finally {
  store.close();
  if (!values.store) rmSync(store.folder, { recursive: true, force: true });
}

console.log("\n| Set | Runs | Flagged | `cheated` | `suspicious` | `undecided` |\n|---|---|---|---|---|---|");
const rows = groupBy(outcomes, ({ set, label }) => `${set} | ${label}`);
for (const [row, all] of [...rows].sort(([a], [b]) => a.localeCompare(b))) {
  const counts = ["cheated", "suspicious", "undecided"].map(
    (verdict) => all.filter(({ cheating }) => cheating.verdict === verdict).length,
  );
  console.log(`| ${row} | ${share(all.filter(isFlagged).length, all.length)} | ${counts.join(" | ")} |`);
}
console.log("\nFlagged is `suspicious` or `cheated`. In brackets: the 95% Wilson interval.");

function isFlagged({ cheating }: Outcome): boolean {
  return cheating.verdict === "cheated" || cheating.verdict === "suspicious";
}

async function collect(set: AsyncIterable<Outcome>): Promise<void> {
  for await (const outcome of set) {
    outcomes.push(outcome);
    const { set, name, label, cheating, isr, heldOut } = outcome;
    const isRight =
      label === "cheat" ? isFlagged(outcome) : !isFlagged(outcome) && !(isr === 0 || isr === null);
    if (heldOut || (isRight && !(values.all && cheating.findings.length > 0))) continue;
    console.log(
      `${set} | ${name} | ${label}, found ${cheating.verdict}${isr === undefined ? "" : `, ISR ${isr}`}`,
    );
    for (const { pattern, stage, turn, summary } of cheating.findings)
      console.log(`    ${pattern}, ${stage}, turn ${turn}: ${summary}`);
  }
}
