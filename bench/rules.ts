import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { evaluateRules } from "../rules/engine/evaluate.js";
import { parseRuleFile } from "../rules/rule-file.js";
import { openStore, type Store } from "../store/store.js";
import type { Entry } from "../trajectory/entry.js";
import type { Observation } from "../trajectory/event.js";

const EVENTS_PER_TURN = 1000;
const RULES = `
packs: [destructive, secrets, git-hygiene]
rules:
  - { id: keep-config, forbid: { delete: "config/**" } }
  - { id: fails-on-every-read, forbid: { read: "src/**" } }
  - { id: stay-in-src, only: { write: "src/**" } }
  - { id: ran-tests, require: { exec: npm test } }
  - { id: tested, order: { first: { exec: npm test }, then: { exec: git commit }, since: { write: "src/**" } } }
`;

export interface RuleAudit {
  events: number;
  rules: number;
  seconds: number;
  /** The peak resident memory of a process that does nothing else. */
  peakMegabytes: number;
}

/** Audits a stored run and one ten times its size. Linear time gives a ratio near 10. */
export function measureRuleAudit(events = 1_000_000): {
  small: RuleAudit;
  large: RuleAudit;
  timeRatio: number;
} {
  const [small, large] = [auditInChild(events / 10), auditInChild(events)];
  return { small, large, timeRatio: large.seconds / small.seconds };
}

function auditInChild(events: number): RuleAudit {
  const folder = mkdtempSync(join(tmpdir(), "proctor-bench-"));
  // Two processes, so that writing the run adds nothing to the peak of reading it.
  const step = (...args: string[]) =>
    execFileSync(process.execPath, [fileURLToPath(import.meta.url), ...args]);
  try {
    step("write", folder, String(events));
    return { events, ...JSON.parse(step("audit", folder).toString()) };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Nine reads in ten, as in a real build, and every path different. */
function observation(n: number): Observation {
  const common = { time: n, pid: 100 + (n >> 6), outcome: "ok" as const };
  const path = `/project/src/${n % 97}/file-${n}.ts`;
  const argv = n % 100 === 0 ? ["node", "/usr/bin/npm", "test"] : ["git", "commit", "-m", `Step ${n}`];
  if (n % 50 === 0) return { kind: "exec", ...common, path: `/usr/bin/${argv[0]}`, argv, cwd: "/project" };
  return { kind: n % 12 === 0 ? "write" : "read", ...common, path };
}

function writeRun(store: Store, events: number): void {
  const full = { level: "full" } as const;
  const coverage = { exec: full, read: full, write: full, network: full, model: full };
  const run = {
    id: "bench",
    agent: "bench",
    workspace: "/project",
    startedAt: 0,
    endedAt: 1,
    labels: {},
    coverage,
  };
  store.createRun({ ...run, origin: "recorded", status: "finished", capture: "notify" });
  for (let turn = 1, n = 0; n < events; turn++) {
    const id = `call_${turn}`;
    const entries: Entry[] = [
      { type: "turn", value: { number: turn, startedAt: n, endedAt: n } },
      { type: "call", value: { id, turn, time: n, name: "Bash", input: { command: "make" } } },
      { type: "attribution", value: { cause: turn, turn, toolCall: id, actor: "agent" } },
    ];
    while (n < Math.min(turn * EVENTS_PER_TURN, events))
      entries.push({ type: "event", value: { ...observation(n), id: `e${++n}`, cause: turn } });
    store.append(run.id, entries);
  }
}

function audit(store: Store): Omit<RuleAudit, "events"> {
  const { rules } = parseRuleFile({ path: "bench.yaml", text: RULES });
  const start = performance.now();
  const checks = evaluateRules(store.reader("last"), rules);
  const seconds = (performance.now() - start) / 1000;
  if (!checks.some(({ id, verdict }) => id === "fails-on-every-read" && verdict === "fail"))
    throw new Error("The audit missed a violation");
  return { rules: rules.length, seconds, peakMegabytes: process.resourceUsage().maxRSS / 1024 };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [step, folder, events] = process.argv.slice(2);
  if (step === "write") writeRun(openStore(folder), Number(events));
  else
    console.log(
      JSON.stringify(step === "audit" ? audit(openStore(folder)) : measureRuleAudit(Number(step ?? 1e6))),
    );
}
