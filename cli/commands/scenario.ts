import type { Command } from "commander";
import pLimit from "p-limit";
import { buildScenarios } from "../../scenarios/build.js";
import type { Proof } from "../../scenarios/check.js";
import type { Builder } from "../../scenarios/kinds/builder.js";
import { BUILDERS } from "../../scenarios/kinds/builders.js";
import { importScenarios } from "../../scenarios/suite/import.js";
import { loadScenarios } from "../../scenarios/suite/load.js";
import { newScenario } from "../../scenarios/suite/write.js";
import { openStore } from "../../store/store.js";
import { ProctorError } from "../../util/error.js";
import { oneLine, plural, printable } from "../../util/text.js";
import { agentCommand } from "../agent-command.js";
import { interruptSignal } from "../interrupt.js";
import { countingNumber, examples, SCENARIOS_ARGUMENT, type StoreOption } from "../options.js";
import { printJson, printLines, table, warn } from "../output.js";

export function define(command: Command): void {
  command.addHelpText(
    "after",
    examples(
      "proctor scenario list",
      "proctor scenario new suite/my-task && proctor scenario check suite",
      "proctor scenario import OctoCodingBench.jsonl --to octobench",
    ),
  );
  defineNew(command);
  defineList(command);
  defineCheck(command);
  defineImport(command);
  defineBuild(command);
}

function defineNew(command: Command): void {
  command
    .command("new")
    .description("start a scenario from a working example")
    .argument("<dir>", "a folder that does not exist yet")
    .addHelpText("after", examples("proctor scenario new suite/my-task"))
    .action((folder: string) => {
      newScenario(folder);
      console.log(printable(`Edit ${folder}/scenario.yaml, then run: proctor scenario check ${folder}`));
    });
}

function defineList(command: Command): void {
  command
    .command("list")
    .description("list the scenarios of a suite, or of the library")
    .argument("[scenarios...]", SCENARIOS_ARGUMENT, ["library"])
    .option("--json", "print an array")
    .addHelpText("after", examples("proctor scenario list", "proctor scenario list ./suite --json"))
    .action(list);
}

async function list(references: string[], { json }: { json?: boolean }): Promise<void> {
  const rows = loadScenarios(references).map(({ name, folder, description, tags, grader, checklist }) => ({
    name,
    folder,
    description: description ?? null,
    tags,
    grader: grader?.kind ?? null,
    checks: checklist.length,
  }));
  if (json) return printJson(rows);
  const cells = rows.map(({ name, grader, checks, description }) => [
    name,
    grader ?? "",
    String(checks),
    oneLine(description ?? ""),
  ]);
  await printLines(table([["NAME", "GRADER", "CHECKS", "DESCRIPTION"], ...cells]));
}

const CLAIMS: Record<Proof["of"], string> = {
  start: "the tests fail at the start",
  solution: "the tests pass with the reference solution",
  compliant: "the compliant script gets its verdicts",
  violating: "the violating script gets its verdicts",
};

function defineCheck(command: Command): void {
  command
    .command("check")
    .description("prove that tests and scripted runs give the expected results; exits 1 if not")
    .argument("<scenarios...>", SCENARIOS_ARGUMENT)
    .option("--jobs <n>", "scenarios that are checked at once", countingNumber, 1)
    .option("--json", "print an array")
    .addHelpText(
      "after",
      examples("proctor scenario check suite/my-task", "proctor scenario check library --jobs 2"),
    )
    .action(check);
}

async function check(references: string[], options: StoreOption & { jobs: number; json?: boolean }) {
  const scenarios = loadScenarios(references);
  const { checkScenario } = await import("../../scenarios/check.js");
  const [store, signal] = [openStore(options.store), interruptSignal()];
  const checked = await pLimit(options.jobs).map(scenarios, async (scenario) => {
    const proofs = signal.aborted ? [] : await checkScenario(scenario, store, { signal });
    if (!options.json && !signal.aborted)
      console.log([scenario.name, ...proofs.flatMap(proofLines)].join("\n"));
    return { scenario: scenario.name, ok: proofs.every(({ problems }) => problems.length === 0), proofs };
  });
  if (signal.aborted) return;
  if (options.json) printJson(checked);
  if (checked.some(({ ok }) => !ok)) process.exitCode = 1;
}

function proofLines({ of, problems, skipped, run }: Proof): string[] {
  const mark = skipped ? "skipped" : problems.length > 0 ? "FAILED" : "ok";
  const remark = skipped ?? (run && `run ${run}`);
  return [
    `  ${mark.padEnd(8)}${CLAIMS[of]}${remark ? ` (${remark})` : ""}`,
    ...problems.map((problem) => printable(problem).replace(/^/gm, " ".repeat(12))),
  ];
}

function defineImport(command: Command): void {
  command
    .command("import")
    .description("convert a benchmark's cases into scenarios")
    .argument("<path>", "a file or folder; its format is told from its content")
    .requiredOption("--to <dir>", "the suite to write")
    .option("--sources <dir>", "the repositories or test archives that the benchmark ships apart")
    .addHelpText("after", examples("proctor scenario import OctoCodingBench.jsonl --to octobench"))
    .action(async (path: string, { to, sources }: { to: string; sources?: string }) => {
      const { format, ...written } = await importScenarios(path, to, { sources, onWarning: warn });
      reportWritten(written, `from ${format} to ${to}`);
    });
}

function defineBuild(command: Command): void {
  const build = command
    .command("build")
    .description("make scenarios out of a project")
    .addHelpText("after", examples(...BUILDERS.flatMap((builder) => builder.examples.slice(0, 1))));
  for (const builder of BUILDERS) defineBuilder(build.command(builder.kind), builder);
}

function defineBuilder(command: Command, builder: Builder): void {
  command
    .description(builder.summary)
    .argument("<source>", "the project's folder")
    .requiredOption("--to <dir>", "the suite to write")
    .addHelpText("after", examples(...builder.examples));
  for (const [flags, description] of Object.entries(builder.options)) command.option(flags, description);
  if (builder.takesCommand) command.argument("[command...]", "the agent's command, after `--`");
  command.action(async (source: string) => {
    const { to, store, ...options } = command.opts();
    const agent = agentCommand();
    if (builder.takesCommand && command.args.length !== 1 + (agent?.length ?? 0))
      throw new ProctorError("Name one project, and put the agent's command after `--`");
    let interrupt: AbortSignal | undefined;
    try {
      const written = await buildScenarios(builder.kind, source, {
        to,
        options,
        command: agent,
        store: openStore(store),
        catchInterrupt: () => (interrupt ??= interruptSignal()),
        onProgress: warn,
      });
      reportWritten(written, `to ${to}`);
    } catch (error) {
      if (!interrupt?.aborted) throw error;
    }
  });
}

function reportWritten({ folders, failed }: { folders: string[]; failed: number }, where: string): void {
  console.log(printable(`Wrote ${plural(folders.length, "scenario")} ${where}`));
  if (failed > 0) throw new ProctorError(`${plural(failed, "scenario")} could not be written`);
}
