import type { Command } from "commander";
import { loadScenarios } from "../../../scenarios/suite/load.js";
import { oneLine } from "../../../util/text.js";
import { examples, SCENARIOS_ARGUMENT } from "../../options.js";
import { printJson, printLines, table } from "../../output.js";

export function defineList(command: Command): void {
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
