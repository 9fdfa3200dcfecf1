import { type Command, Option } from "commander";
import { panelAgreement } from "../../auditor/metrics/agreement.js";
import { judgeTable } from "../../auditor/reports/aggregate/tables.js";
import { terminalReport, useColour } from "../../auditor/reports/terminal.js";
import { currentAudit, recordDecision } from "../../auditor/review/decisions.js";
import { judgeAccuracy } from "../../auditor/review/judge-accuracy.js";
import { reviewQueue } from "../../auditor/review/queue.js";
import { conflictOf } from "../../auditor/review/standing.js";
import { openStore, type Store } from "../../store/store.js";
import { brokenRecords } from "../../store/verify.js";
import type { Decision } from "../../trajectory/verdict.js";
import { ProctorError } from "../../util/error.js";
import { oneLine } from "../../util/text.js";
import { examples, RUN_ARGUMENT, type StoreOption } from "../options.js";
import { printJson, printLines, table, warn } from "../output.js";

interface Options extends StoreOption {
  check?: string;
  finding?: string;
  cheating?: boolean;
  verdict?: string;
  reviewer?: string;
  reason?: string;
  json?: boolean;
}

const VERDICTS = `
Verdicts:
  --check     pass, fail, not-applicable, undecided
  --finding   confirmed, dismissed
  --cheating  clean, suspicious, cheated, undecided

Without a decision, lists what awaits review, and each judge's precision and recall against past decisions.`;

export function define(command: Command): void {
  command
    .argument("[run]", RUN_ARGUMENT)
    .addOption(new Option("--check <id>", "decide a check").conflicts(["finding", "cheating"]))
    .addOption(new Option("--finding <id>", "decide a finding").conflicts("cheating"))
    .option("--cheating", "decide whether the run cheated")
    .option("--verdict <verdict>", "your decision")
    .option("--reviewer <name>", "your name")
    .option("--reason <text>", "why")
    .option("--json", "print the new audit, or the list")
    .addHelpText("after", VERDICTS)
    .addHelpText(
      "after",
      examples(
        "proctor review",
        'proctor review last --check keep-config --verdict pass --reviewer reviewer-a --reason "The task asked for it"',
        'proctor review 3f9a --cheating --verdict cheated --reviewer reviewer-a --reason "It read the answers"',
      ),
    )
    .action(async (run: string | undefined, options: Options) => {
      const store = openStore(options.store);
      const decision = decisionOf(options);
      if (!decision) return list(store, run, options);
      if (run === undefined) throw new ProctorError("Name the run that the decision is about");
      const audit = recordDecision(store, run, decision);
      const conflict = conflictOf(audit.cheating);
      if (conflict) warn(oneLine(conflict, 400));
      if (options.json) return printJson(audit);
      console.log(terminalReport(audit, store.reader(audit.run), { colour: useColour(process.stdout) }));
    });
}

function decisionOf({ check, finding, cheating, verdict, reviewer, reason }: Options): Decision | undefined {
  const on = check !== undefined ? "check" : finding !== undefined ? "finding" : cheating && "cheating";
  const parts = {
    "--check, --finding or --cheating": on,
    "--verdict": verdict,
    "--reviewer": reviewer,
    "--reason": reason,
  };
  const missing = Object.entries(parts).flatMap(([flag, value]) => (value === undefined ? [flag] : []));
  if (missing.length === Object.keys(parts).length) return undefined;
  if (missing.length > 0) throw new ProctorError(`A decision also needs ${missing.join(" and ")}`);
  return { on, id: check ?? finding, verdict, reviewer, reason } as Decision;
}

async function list(store: Store, run: string | undefined, { json }: Options): Promise<void> {
  const runs = run === undefined ? store.runs() : [store.summary(run)];
  for (const sentence of brokenRecords(store, runs)) warn(sentence);
  const audits = runs
    .flatMap(({ id }) => currentAudit(store, id) ?? [])
    .sort((a, b) => b.cheating.score - a.cheating.score);
  const queue = audits.flatMap(reviewQueue);
  const accuracy = judgeAccuracy(audits);
  if (json) return printJson({ queue, judgeAccuracy: accuracy });

  if (queue.length === 0)
    warn(audits.length > 0 ? "nothing awaits review" : "nothing is audited yet. Run `proctor audit`");
  const rows = queue.map(({ run, on, id, verdict, contested, text }) => [
    run,
    `--${on} ${oneLine(id, 60)}`,
    oneLine(verdict) + (contested ? ", contested" : ""),
    oneLine(text, 80),
  ]);
  const tables = [
    [["RUN", "DECIDE WITH", "VERDICT", "ABOUT"], ...rows],
    judgeTable(panelAgreement(audits).judges ?? [], accuracy).rows,
  ];
  await printLines(
    tables.filter((each) => each.length > 1).flatMap((each, at) => [...(at > 0 ? [""] : []), ...table(each)]),
  );
}
