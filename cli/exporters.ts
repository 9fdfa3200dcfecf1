import type { Store } from "../store/store.js";
import type { RunReader } from "../trajectory/reader.js";
import { redactorFor } from "../trajectory/redact.js";
import { plural } from "../util/text.js";
import { toJson, warn } from "./output.js";

type Chunks = Iterable<string> | AsyncIterable<Buffer>;

export type Runs = [string, ...string[]];

export type Exporter = {
  /** Holds the snapshots' exact bytes. */
  unredacted?: boolean;
  /** Takes more than one run. */
  many?: boolean;
} & (
  | {
      toFile(store: Store, runs: Runs): Promise<Chunks> /** The default name of a file that is not text. */;
      extension?: string;
    }
  | { toFolder(store: Store, runs: Runs, folder: string): Promise<void> }
);

// The record is redacted already, but this shell may know more secrets.
function json(value: unknown, reader: RunReader): string[] {
  return [`${toJson(redactorFor(reader).value(value), 2)}\n`];
}

function* jsonLines(values: Iterable<unknown>, reader: RunReader): Generator<string> {
  const redactor = redactorFor(reader);
  for (const value of values) yield `${toJson(redactor.value(value))}\n`;
}

export const EXPORTERS: Record<string, Exporter> = {
  atif: {
    async toFile(store, [run]) {
      const { exportAtif } = await import("../formats/atif/export.js");
      const reader = store.reader(run);
      return json(exportAtif(reader, { tests: store.latest(run, "tests")?.value }), reader);
    },
  },
  bundle: {
    unredacted: true,
    extension: "proctor",
    toFile: async (store, [run]) => (await import("../store/bundle/export.js")).exportBundle(store, run),
  },
  git: {
    unredacted: true,
    toFolder: async (store, [run], folder) =>
      (await import("../formats/git/export.js")).exportGit(store.reader(run), folder),
  },
  html: {
    toFile: async (store, [run]) => [(await import("../viewer/export-html.js")).exportHtml(store, run)],
  },
  asciicast: {
    toFile: async (store, [run]) =>
      jsonLines(
        (await import("../formats/asciicast/export.js")).asciicastOf(store.reader(run)),
        store.reader(run),
      ),
  },
  octobench: {
    async toFile(store, [run]) {
      const { exportOctoBench } = await import("../scenarios/kinds/octobench/export.js");
      return json(exportOctoBench(store, [run]), store.reader(run));
    },
  },
  rewards: {
    many: true,
    async toFile(store, runs) {
      const { exportRewards } = await import("../auditor/reports/rewards.js");
      const audited = auditedAmong(store, runs, "left out");
      // With no audited run, this throws the "audit first" error before a file is created.
      if (audited.length === 0) exportRewards(store, runs[0]);
      return (function* () {
        for (const run of audited) yield* jsonLines(exportRewards(store, run), store.reader(run));
      })();
    },
  },
  tables: {
    many: true,
    async toFolder(store, runs, folder) {
      auditedAmong(store, runs, "given no scores");
      const { exportTables } = await import("../auditor/reports/export-tables.js");
      await exportTables(store, runs, folder);
    },
  },
};

/** The runs that have an audit. It warns of the others, with `fate` saying what happens to them. */
function auditedAmong(store: Store, runs: Runs, fate: string): string[] {
  const audited = runs.filter((run) => store.latest(run, "audit"));
  if (audited.length < runs.length)
    warn(
      `${plural(runs.length - audited.length, "run")} without an audit ${fate}. Run \`proctor audit --all\``,
    );
  return audited;
}
