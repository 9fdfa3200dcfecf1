import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { restoreSnapshot } from "../../store/restore.js";
import { openStore } from "../../store/store.js";
import { abridged, oneLine, plural } from "../../util/text.js";
import { examples, RUN_ARGUMENT, type StoreOption, wholeNumber } from "../options.js";
import { warn } from "../output.js";
import { resolveSnapshotTurn } from "../turns.js";

const MOST_LISTED = 20;

export function define(command: Command): void {
  command
    .argument("<run>", RUN_ARGUMENT)
    .option("--turn <n>", "the state after this turn; 0 is before the agent (default: the last)", wholeNumber)
    .requiredOption("--to <dir>", "a new or empty folder")
    .addHelpText("after", examples("proctor restore last --turn 3 --to /tmp/turn-3"))
    .action((run: string, options: StoreOption & { turn?: number; to: string }) => {
      const reader = openStore(options.store).reader(run);
      const turn = resolveSnapshotTurn(reader, options.turn);
      const { files, missing } = restoreSnapshot(reader, turn, options.to);
      console.log(`Restored ${plural(files, "file")} of turn ${turn} to ${options.to}`);
      // `excluded` lists what any snapshot left out, so drop the paths that this snapshot does have.
      const excluded = (reader.run.excluded ?? []).filter(({ path }) => !existsSync(join(options.to, path)));
      const leftOut = new Map([...excluded, ...missing].map(({ path, reason }) => [path, reason]));
      const notes = [...leftOut].map(
        ([path, reason]) => `not in the record: ${oneLine(path)} (${oneLine(reason)})`,
      );
      for (const note of abridged(notes, MOST_LISTED)) warn(note);
    });
}
