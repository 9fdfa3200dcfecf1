import { release } from "node:os";
import type { Command } from "commander";
import { probe } from "../../auditor/judges/ask.js";
import { findAutoPanel } from "../../auditor/judges/auto.js";
import { parsePanelConfig } from "../../auditor/judges/config.js";
import { createJudges, requireJudgesReady } from "../../auditor/judges/judges.js";
import { readJudges } from "../../auditor/settings.js";
import { probeBackends } from "../../proxy/recorder/backends.js";
import { sealingProblem } from "../../sandbox/graded/probe.js";
import { openStore } from "../../store/store.js";
import { messageOf } from "../../util/error.js";
import { explainNativeError } from "../../util/native.js";
import { packageVersion } from "../../util/package.js";
import { plural, printable } from "../../util/text.js";
import { judgesSetting } from "../judges.js";
import { buildNativeParts } from "../native-parts.js";
import { examples, type StoreOption } from "../options.js";
import { printJson, printLines, table } from "../output.js";
import { coverageLines } from "../print/coverage.js";
import { openProject } from "../project/project.js";
import { requireTrust } from "../project/trust.js";

const JUDGE_SECONDS = 60;

interface Finding {
  name: string;
  ok: boolean;
  details: string[];
}

interface Options extends StoreOption {
  json?: boolean;
  build?: boolean;
  judges?: string;
}

export function define(command: Command): void {
  command
    .option("--build", "first build the native parts, if the install skipped them or Node has changed")
    .option("--judges <file>", "the judges to check (default: the project's, else those you agreed to)")
    .option("--json", "print an object")
    .addHelpText("after", examples("proctor doctor", "proctor doctor --build"))
    .action(doctor);
}

async function doctor(options: Options): Promise<void> {
  if (options.build) buildNativeParts();
  const captures = await checkCaptures();
  const checks = [
    ...captures,
    await attempt("terminal", checkTerminal),
    await attempt("--net offline", checkOffline),
    await attempt("sandbox", checkSandbox),
    await attempt("store", () => checkStore(options.store)),
    ...(await checkJudges(options.judges).catch((error) => [failure("judges", error)])),
  ];
  const capture = captures.find(({ ok }) => ok)?.name;
  const system = `${process.platform} ${release()} ${process.arch}, Node ${process.versions.node}`;
  if (options.json) return printJson({ version: packageVersion(), system, capture, checks });
  const rows = checks.flatMap(({ name, ok, details }) =>
    details.map((detail, at) => (at === 0 ? [ok ? "ok" : "NO", name, detail] : ["", "", detail])),
  );
  await printLines([
    `Proctor ${packageVersion()} on ${system}`,
    "",
    ...table(rows),
    "",
    `\`proctor run\` will use ${capture}. A check that needs more than its coverage is undecided.`,
  ]);
}

async function checkCaptures(): Promise<Finding[]> {
  const findings: Finding[] = [];
  for await (const { backend, problem } of probeBackends()) {
    findings.push({
      name: backend.name,
      ok: !problem,
      details: problem ? [problem] : coverageLines(backend.coverage),
    });
  }
  return findings;
}

async function attempt(name: string, check: () => Promise<string> | string): Promise<Finding> {
  try {
    return { name, ok: true, details: [await check()] };
  } catch (error) {
    return failure(name, error);
  }
}

function failure(name: string, error: unknown): Finding {
  return { name, ok: false, details: printable(messageOf(error)).split("\n") };
}

/** Sends each model one tiny request. Without a panel that the user named or agreed to, nothing is sent. */
async function checkJudges(given?: string): Promise<Finding[]> {
  const project = given === undefined ? await openProject(undefined) : undefined;
  const ofProject = project?.settings.judges;
  if (project && ofProject) await requireTrust(project, { rules: [] });
  const panel = given ?? (ofProject === "auto" ? undefined : ofProject) ?? judgesSetting() ?? "none";
  if (panel === "none") {
    const found = findAutoPanel();
    const details = ["off", ...(found ? [`--judges auto would use ${printable(found.describe())}`] : [])];
    return [{ name: "judges", ok: true, details }];
  }
  const config = parsePanelConfig(await readJudges(panel, false));
  const checks = config.judges.flatMap((entry) => {
    const alone = { ...config, judges: [{ ...entry, copies: 1 }], retries: 0 };
    return createJudges({ ...alone, timeoutSeconds: Math.min(config.timeoutSeconds, JUDGE_SECONDS) }).map(
      (judge) =>
        attempt(`judge ${printable(judge.name)}`, async () => {
          requireJudgesReady(alone, panel);
          await probe(judge);
          return "answers";
        }),
    );
  });
  return Promise.all(checks);
}

async function checkTerminal(): Promise<string> {
  const { probeTerminal } = await import("../../proxy/terminal/pty.js").catch((error) => {
    throw new Error(explainNativeError(error, "node-pty"));
  });
  await probeTerminal();
  return "a shell ran in one, so interactive agents get a recorded terminal";
}

async function checkSandbox(): Promise<string> {
  const problem = await sealingProblem();
  if (problem) throw new Error(problem);
  return "solutions are graded sealed in";
}

async function checkOffline(): Promise<string> {
  const [{ createNamespace }, { RESOLVER }] = await Promise.all([
    import("../../proxy/network/namespace.js"),
    import("../../proxy/network/replaced-files.js"),
  ]);
  (await createNamespace(new Map(), RESOLVER)).close();
  return "namespaces are allowed";
}

function checkStore(location?: string): string {
  const store = openStore(location);
  return `${store.folder}, ${plural(store.runs().length, "run")}`;
}
