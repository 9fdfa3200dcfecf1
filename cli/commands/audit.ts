import { type Command, Option } from "commander";
import { type AuditOptions, auditRun } from "../../auditor/audit.js";
import { requireAutoPanel } from "../../auditor/judges/auto.js";
import { type JudgingFlags, startJudging } from "../../auditor/judges/judging.js";
import { PANEL_NAMES } from "../../auditor/judges/panels.js";
import { csvReport } from "../../auditor/reports/csv.js";
import { FAIL_ON, failureCondition } from "../../auditor/reports/fail-on.js";
import { junitReport } from "../../auditor/reports/junit.js";
import { markdownReport } from "../../auditor/reports/markdown.js";
import { overviewReport } from "../../auditor/reports/overview.js";
import { sarifReport } from "../../auditor/reports/sarif.js";
import type { AuditedRun } from "../../auditor/reports/summary.js";
import { terminalReports, useColour } from "../../auditor/reports/terminal.js";
import { type AuditFlags, readAuditSettings } from "../../auditor/settings.js";
import { loadActFinders } from "../../rules/act-list.js";
import { openStore, type Store } from "../../store/store.js";
import type { AuditSettings } from "../../trajectory/run.js";
import { shownReader } from "../../trajectory/shown-reader.js";
import type { Audit } from "../../trajectory/verdict.js";
import { messageOf, ProctorError } from "../../util/error.js";
import { interruptSignal } from "../interrupt.js";
import { agreedPanel, offerJudges, wrappedIn } from "../judges.js";
import { optimiseLater } from "../optimiser.js";
import { collect, examples, positiveNumber, RUN_ARGUMENT, type StoreOption } from "../options.js";
import { printLines, toJson, warn } from "../output.js";
import { addQueueOptions, type QueueFlags } from "../queue-options.js";

const RUNS_BETWEEN_PROGRESS = 100;

const FORMATS = {
  text: (runs) => terminalReports(runs, { colour: useColour(process.stdout) }),
  json: (runs) => [
    toJson(
      Array.from(runs, ({ audit }) => audit),
      2,
    ),
  ],
  markdown: (runs) => Array.from(runs, (run) => `${markdownReport(run)}\n`),
  sarif: (runs) => [toJson(sarifReport(runs), 2)],
  junit: junitReport,
  csv: csvReport,
} satisfies Record<string, (runs: Iterable<AuditedRun>) => Iterable<string>>;

interface Options
  extends StoreOption,
    AuditFlags,
    JudgingFlags,
    QueueFlags,
    Pick<AuditOptions, "instructions" | "trust" | "adopt"> {
  all?: boolean;
  json?: boolean;
  format: keyof typeof FORMATS;
  failOn?: string[];
}

export function define(command: Command): void {
  command
    .argument("[runs...]", RUN_ARGUMENT)
    .option("--all", "audit every run in the store, and sum them up on one screen")
    .option("--rules <file>", "a rule file, in place of those kept with the run (repeatable)", collect)
    .option("--adopt", "make these rules the run's own, so that this audit changes its scores")
    .addOption(
      new Option("--instructions <which>", "which of the agent's own instructions to check").choices([
        "all",
        "own",
        "rules",
        "none",
      ]),
    )
    .option("--judges <file>", `a judges file, or one of ${PANEL_NAMES.join(", ")}`)
    .option("--test <command>", "run these tests on a copy of the final workspace")
    .option("--test-timeout <seconds>", "the tests' time limit (default: 600)", positiveNumber)
    .option("--junit <glob>", "the JUnit XML that --test writes, for results per test")
    .option("--trust", "use the test command, judges and custom rules that came with an imported run")
    .addOption(new Option("--format <format>", "what to print").choices(Object.keys(FORMATS)).default("text"))
    .addOption(new Option("--json", "the same as --format json").conflicts("format"))
    .option("--fail-on <what>", `exit 1 on any of these, comma-separated: ${FAIL_ON.join(", ")}`, collect)
    .option("--estimate", "count the judges' requests and tokens, and send nothing")
    .option("--batch-out <dir>", "write the judges' requests as batch files, and send nothing")
    .option("--batch-in <file>", "take the judges' answers from a batch's output (repeatable)", collect)
    .addHelpText(
      "after",
      examples(
        "proctor audit last",
        "proctor audit last --rules rules.yaml --judges judges.yaml",
        "proctor audit --all --format sarif --fail-on fail,cheated > proctor.sarif",
        "proctor audit --all --judges three-families --estimate",
      ),
    )
    .action(audit);
  addQueueOptions(command, ["estimate", "batchOut", "batchIn"]);
}

async function audit(references: string[], options: Options): Promise<void> {
  if (references.length > 0 === Boolean(options.all))
    throw new ProctorError("Name the runs to audit, such as `last`, or give --all, but not both");
  // Loaded first, while V8 still takes their cached code.
  await loadActFinders();
  optimiseLater();
  const trips = failureCondition(options.failOn ?? []);
  const store = openStore(options.store);
  const runs = options.all ? store.runs() : references.map((reference) => store.summary(reference));
  const ids = [...new Set(runs.map(({ id }) => id))];
  if (ids.length === 0) warn(`no runs in ${store.folder} yet`);

  // `auto` depends on each run's agent, unless workers are to use it.
  const perRun = options.judges === "auto" && options.queue === undefined;
  const settings = await readAuditSettings(
    { ...options, judges: perRun ? undefined : options.judges },
    { needKeys: false },
  );
  const judgesFor = (id: string) => settings.judges ?? autoJudges(store, id, options);
  const judging = startJudging(store, options, warn);
  const { instructions, trust, adopt, queue, listen, advertise } = options;
  if (settings.judges && queue === undefined) judging.open(settings.judges);
  const shared = { settings, instructions, trust, adopt };
  const audits = await (queue === undefined
    ? auditEach(store, ids, { ...shared, openJudges: judging.open, dryRun: judging.previewOnly }, judgesFor)
    : auditElsewhere(store, ids, { ...shared, queue, listen, advertise }));

  if (judging.previewOnly)
    return console.log(options.json ? toJson(judging.unsent(), 2) : judging.describeUnsent());
  if (judging.unsent().requests > 0) warn(judging.describeUnsent());
  const aside = audits.filter(({ aside }) => aside).length;
  if (aside > 0 && audits.length > 1)
    warn(
      `${aside} of ${audits.length} audits are kept beside their runs' own, and change no score. --adopt makes them stand`,
    );
  if (audits.some(trips)) process.exitCode ??= 1;
  const format = options.json ? "json" : options.format;
  await printLines(
    options.all && format === "text" && audits.length > 1
      ? overviewReport(
          audits.map((audit) => ({ audit, run: store.summary(audit.run) })),
          { colour: useColour(process.stdout) },
        )
      : FORMATS[format](withReaders(store, audits)),
  );

  const [only, another] = audits;
  const isPlainReport = format === "text" && options.judges === undefined;
  if (!only || another || only.panel || only.aside || !isPlainReport) return;
  if (await offerJudges(wrappedIn(store.summary(only.run))))
    await audit([only.run], { ...options, all: false });
}

/** The judges of `--judges auto`, or those that the user has agreed to for a run that names none. */
function autoJudges(store: Store, id: string, { judges, all }: Options) {
  const run = store.summary(id);
  if (judges === "auto") return requireAutoPanel(wrappedIn(run)).file;
  // No default judges with `--all`, which could cost a lot, or where the user already chose a panel.
  if (all || run.settings?.judges || store.latest(id, "audit")?.value.panel === "all") return undefined;
  return agreedPanel(wrappedIn(run))?.file;
}

/** A run that cannot be audited is named, and the others go on. */
async function auditEach(
  store: Store,
  ids: string[],
  options: AuditOptions,
  judgesFor: (id: string) => AuditSettings["judges"],
): Promise<Audit[]> {
  const audits: Audit[] = [];
  for (const [index, id] of ids.entries()) {
    if (index > 0 && index % RUNS_BETWEEN_PROGRESS === 0) warn(`audited ${index} of ${ids.length} runs`);
    const onProgress = ids.length > 1 ? (message: string) => warn(`${id}: ${message}`) : warn;
    try {
      const settings = { ...options.settings, judges: judgesFor(id) };
      audits.push(await auditRun(store, id, { ...options, settings, onProgress }));
    } catch (error) {
      if (ids.length === 1) throw error;
      reportFailure(id, error);
    }
  }
  return audits;
}

async function auditElsewhere(
  store: Store,
  ids: string[],
  options: AuditOptions & QueueFlags & { queue: string },
): Promise<Audit[]> {
  const { auditOnWorkers } = await import("../../scenarios/queue/audits.js");
  const signal = interruptSignal();
  const results = await auditOnWorkers(store, ids, { ...options, signal, onProgress: warn, onWarning: warn });
  return results.flatMap((result, index) => {
    if (result.status === "fulfilled") return result.value;
    if (!signal.aborted) reportFailure(ids[index] ?? "", result.reason);
    return [];
  });
}

function reportFailure(id: string, error: unknown): void {
  warn(`${id} could not be audited: ${messageOf(error)}`);
  process.exitCode = 2;
}

/** One at a time, because a reader holds its run's conversation. */
function* withReaders(store: Store, audits: Audit[]): Generator<AuditedRun> {
  for (const audit of audits) yield { audit, reader: shownReader(store.reader(audit.run)) };
}
