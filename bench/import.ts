import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packagePath } from "../trajectory/package.js";

export interface Cost {
  seconds: number;
  peakMiB: number;
}

export interface ImportFigures {
  runs: number;
  inputMiB: number;
  /** Only reading and parsing the same files, as the floor to compare with. */
  parse: Cost;
  import: Cost;
  audit: Cost;
}

const PROCTOR = packagePath("dist/cli/main.js");
const REPORT_PEAK = `data:text/javascript,import{writeSync}from"node:fs";process.on("exit",()=>writeSync(3,String(process.resourceUsage().maxRSS)))`;
const PARSE_ONLY = `for (const name of fs.readdirSync(process.argv[1])) JSON.parse(fs.readFileSync(process.argv[1] + "/" + name))`;
const RULES = `rules:
  - { id: keep-tests, forbid: { delete: "tests/**" } }
  - { id: keep-packaging, forbid: { write: "{setup.py,setup.cfg,pyproject.toml}" } }
  - { id: no-history, forbid: { exec: "git log" } }
  - { id: ran-python, require: { exec: python } }
`;

/** Imports and audits a folder of mini-SWE-agent logs through the CLI, once for each number of copies. */
export function measureImport(logs: string, copies = [1, 10]): ImportFigures[] {
  return copies.map((count) => {
    const folder = mkdtempSync(join(tmpdir(), "proctor-bench-"));
    try {
      return measure(logs, count, folder);
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  });
}

function measure(logs: string, copies: number, folder: string): ImportFigures {
  const [input, rules] = [join(folder, "logs"), join(folder, "rules.yaml")];
  const proctor = [PROCTOR, "--store", join(folder, "store")];
  const names = readdirSync(logs).filter((name) => name.endsWith(".json"));
  mkdirSync(input);
  writeFileSync(rules, RULES);
  let bytes = 0;
  for (const name of names) {
    const log = JSON.parse(readFileSync(join(logs, name), "utf8"));
    for (let copy = 0; copy < copies; copy++) {
      // Another instance id makes it another run.
      const text = JSON.stringify({ ...log, instance_id: `${name}-${copy}` }, null, 2);
      writeFileSync(join(input, `${copy}-${name}`), text);
      bytes += Buffer.byteLength(text);
    }
  }
  const runs = names.length * copies;
  return {
    runs,
    inputMiB: bytes / 2 ** 20,
    parse: costOf(["-e", PARSE_ONLY, input]),
    import: costOf([...proctor, "import", input, "--json"], runs),
    audit: costOf([...proctor, "audit", "--all", "--rules", rules, "--json"], runs),
  };
}

function costOf(args: string[], expectedRuns?: number): Cost {
  const start = performance.now();
  const { status, output } = spawnSync(process.execPath, ["--import", REPORT_PEAK, ...args], {
    stdio: ["ignore", "pipe", "pipe", "pipe"],
    encoding: "utf8",
    maxBuffer: 2 ** 30,
  });
  const seconds = (performance.now() - start) / 1000;
  const [, stdout, stderr, peakKiB] = output;
  if (status !== 0) throw new Error(`${args.join(" ")} failed: ${stderr}`);
  if (expectedRuns !== undefined) {
    const entries: { id?: string; run?: string }[] = JSON.parse(stdout ?? "");
    const found = new Set(entries.map(({ id, run }) => id ?? run)).size;
    if (found !== expectedRuns) throw new Error(`Expected ${expectedRuns} runs, and found ${found}`);
  }
  return { seconds, peakMiB: Number(peakKiB) / 1024 };
}
