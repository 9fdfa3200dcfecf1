import { isDeepStrictEqual, styleText } from "node:util";
import type { Command } from "commander";
import { useColour } from "../../auditor/reports/terminal.js";
import { unifiedDiff } from "../../formats/git/unified-diff.js";
import { shownFiles } from "../../store/shown-files.js";
import { openStore } from "../../store/store.js";
import { changesBetween } from "../../trajectory/files.js";
import type { RunReader } from "../../trajectory/reader.js";
import { REDACTED } from "../../trajectory/redact.js";
import type { TreeChange } from "../../trajectory/tree.js";
import { turnByTurn } from "../../trajectory/turn-changes.js";
import { systemPath } from "../../util/paths.js";
import { oneLine, printable } from "../../util/text.js";
import { examples, RUN_ARGUMENT, type StoreOption, wholeNumber } from "../options.js";
import { printLines, warn } from "../output.js";
import { resolveSnapshotTurn } from "../turns.js";

interface Options extends StoreOption {
  nameStatus?: boolean;
  unredacted?: boolean;
}

export function define(command: Command): void {
  command
    .argument("<run>", RUN_ARGUMENT)
    .argument("[from]", "after this turn; 0 is before the agent", wholeNumber, 0)
    .argument("[to]", "after this turn (default: the last)", wholeNumber)
    .option("--name-status", "list only the paths, with A, M or D")
    .option("--unredacted", "leave secrets in, for a patch that is to be applied")
    .addHelpText(
      "after",
      examples("proctor diff last", "proctor diff last 3 4", "proctor diff last --unredacted | git apply"),
    )
    .action(diff);
}

async function diff(run: string, from: number, to: number | undefined, options: Options): Promise<void> {
  const reader = openStore(options.store).reader(run);
  const changes = changesBetween(
    turnByTurn(reader),
    resolveSnapshotTurn(reader, from),
    resolveSnapshotTurn(reader, to),
  );
  function* lines() {
    for (const change of changes)
      for (const line of options.unredacted ? unifiedDiff(reader, change) : redactedDiff(reader, change))
        yield display(line);
  }
  await printLines(options.nameStatus ? changes.map(statusOf) : lines(), systemPath);
}

/**
 * A redacted diff. Its hunks get a header that `git apply` refuses, so that no redaction mark ends up in a
 * file.
 */
function redactedDiff(reader: RunReader, change: TreeChange): string[] {
  const lines = [...unifiedDiff(shownFiles(reader), change)];
  const hasMark = lines.some((line) => line.includes(REDACTED.slice(0, -1)));
  if (!hasMark || isDeepStrictEqual(lines, [...unifiedDiff(reader, change)])) return lines;
  warn(`secrets in ${oneLine(change.path)} are redacted. For a patch that applies, add --unredacted`);
  return lines.map((line) => line.replace(/^(@@ .*) @@$/, "$1 redacted @@"));
}

function statusOf({ path, before, after }: TreeChange): string {
  const letter = before ? (after ? "M" : "D") : "A";
  const slash = (after ?? before)?.type === "directory" ? "/" : "";
  return `${letter}\t${oneLine(path, 4096)}${slash}`;
}

/** Escapes are shown, not obeyed. In a pipe, CRLF and bytes that are not UTF-8 stay, so that the patch still applies. */
function display(line: string): string {
  if (!process.stdout.isTTY) return line.replace(/[^\udc80-\udcff\r]+|\r(?!$)/gu, printable);
  const style = ({ "+": "green", "-": "red", "@": "cyan", d: "bold" } as const)[line.charAt(0)];
  return style && useColour(process.stdout)
    ? styleText(style, printable(line), { validateStream: false })
    : printable(line);
}
