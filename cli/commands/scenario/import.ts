import type { Command } from "commander";
import { importScenarios } from "../../../scenarios/suite/import.js";
import { examples } from "../../options.js";
import { warn } from "../../output.js";
import { reportWritten } from "./written.js";

export function defineImport(command: Command): void {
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
