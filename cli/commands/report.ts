import { type Command, Option } from "commander";
import { runsToReport } from "../../auditor/reports/aggregate/groups.js";
import { reportOn } from "../../auditor/reports/aggregate/report.js";
import { reportTables } from "../../auditor/reports/aggregate/tables.js";
import { exportOctoBench } from "../../scenarios/kinds/octobench/export.js";
import { scoreTables } from "../../scenarios/kinds/summary.js";
import { openStore } from "../../store/store.js";
import { brokenRecords } from "../../store/verify.js";
import { oneLine, plural } from "../../util/text.js";
import { collect, examples, RUN_ARGUMENT, type StoreOption } from "../options.js";
import { printJson, printLines, table, warn } from "../output.js";
import { scoreLines } from "../print/score-tables.js";

interface Options extends StoreOption {
  by?: string[];
  json?: boolean;
  format?: string;
}

export function define(command: Command): void {
  command
    .argument("[runs...]", `${RUN_ARGUMENT} (default: every run)`)
    .option("--by <label>", "group by a label, or by `agent`, `model`, `task` or `tag` (repeatable)", collect)
    .option("--json", "print one object")
    .addOption(
      new Option("--format <format>", "print the runs in a benchmark's score format")
        .choices(["octobench"])
        .conflicts("by"),
    )
    .addHelpText(
      "after",
      examples(
        "proctor report",
        "proctor report --by model --by scenario",
        "proctor report --by prompt --json | jq '.groups[].isr'",
      ),
    )
    .action(printReport);
}

async function printReport(runs: string[], options: Options): Promise<void> {
  const store = openStore(options.store);
  const broken = brokenRecords(store, runsToReport(store, runs));
  for (const sentence of broken) warn(sentence);
  if (options.format) return printJson(exportOctoBench(store, runs));
  const report = reportOn(store, { runs, by: options.by });
  const { scriptedLeftOut, forksLeftOut, retriedLeftOut, versions } = report;
  const unaudited = report.unaudited - broken.length;
  if (forksLeftOut > 0) warn(`${plural(forksLeftOut, "fork")} left out: forks count only when named`);
  if (retriedLeftOut > 0)
    warn(`${plural(retriedLeftOut, "attempt")} left out: each broke off, and was made again`);
  if (scriptedLeftOut > 0)
    warn(`${plural(scriptedLeftOut, "run")} left out: scripted runs count only when named`);
  else if (report.groups.length === 0) warn(`no runs in ${store.folder} yet`);
  for (const [scenario, [latest, ...earlier]] of Object.entries(versions))
    warn(
      `${oneLine(scenario)} was run in several versions. Runs of ${earlier.join(" and ")} are kept apart from those of ${latest}`,
    );
  if (unaudited > 0) warn(`${plural(unaudited, "run")} without an audit. Run \`proctor audit --all\``);
  const scores = scoreTables(store, { runs, by: options.by });
  if (options.json) return printJson({ ...report, scores });
  await printLines(
    reportTables(report).flatMap(({ title, rows }, at) => [at > 0 ? `\n${title}` : title, ...table(rows)]),
  );
  await printLines(scoreLines(scores));
}
