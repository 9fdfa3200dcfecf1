import { createWriteStream, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { type Command, Option } from "commander";
import { prepareEmptyFolder } from "../../store/restore.js";
import { filesWithSecrets } from "../../store/run-secrets.js";
import { holdsKnownSecret } from "../../store/scrub.js";
import { fileRedactorFor } from "../../store/shown-files.js";
import { openStore, type Store } from "../../store/store.js";
import { alterationOf, brokenRecord } from "../../store/verify.js";
import { ProctorError } from "../../util/error.js";
import { abridged, oneLine } from "../../util/text.js";
import { EXPORTERS, type Exporter, type Runs } from "../exporters.js";
import { examples, RUN_ARGUMENT, type StoreOption } from "../options.js";
import { warn } from "../output.js";

const MOST_LISTED = 10;
const FOR_MANY = Object.keys(EXPORTERS).filter((format) => EXPORTERS[format]?.many);

interface Options extends StoreOption {
  all?: boolean;
  format: string;
  out?: string;
  unredacted?: boolean;
}

export function define(command: Command): void {
  command
    .argument("[runs...]", `${RUN_ARGUMENT}. Only ${FOR_MANY.join(" and ")} take several`)
    .option("--all", "every run in the store")
    .addOption(
      new Option("--format <format>", "what to write").choices(Object.keys(EXPORTERS)).makeOptionMandatory(),
    )
    .option("--out <path>", "the file, or for git and tables a new folder (default: stdout)")
    .option("--unredacted", "write a bundle or a git history even if it holds a known secret")
    .addHelpText(
      "after",
      examples(
        "proctor export last --format bundle --out run.proctor",
        "proctor export last --format git --out history",
        "proctor export last --format html --out run.html",
        "proctor export --all --format tables --out tables",
      ),
    )
    .action(exportRuns);
}

async function exportRuns(references: string[], { all, format, out, ...options }: Options): Promise<void> {
  if (references.length > 0 === Boolean(all))
    throw new ProctorError("Name the runs to export, such as `last`, or give --all, but not both");
  const store = openStore(options.store);
  const exporter = EXPORTERS[format] as Exporter;
  const named = all ? store.runs() : references.map((reference) => store.summary(reference));
  const runs = [...new Set(named.map(({ id }) => id))];
  if (!exporter.many && (all || runs.length > 1))
    throw new ProctorError(`--format ${format} takes one run. Only ${FOR_MANY.join(" and ")} take several`);

  const isOneOfMany = all || runs.length > 1;
  const [first, ...others] = runs.filter((id) => {
    // A bundle refuses an altered run by itself.
    const problem = format === "bundle" ? undefined : alterationOf(store, id);
    if (!problem) return true;
    warn(`${brokenRecord(id, problem)}. ${isOneOfMany ? "It is left out" : "Do not rely on this export"}`);
    process.exitCode = 1;
    return !isOneOfMany;
  });
  if (first === undefined) throw new ProctorError(`There are no runs to export in ${store.folder}`);
  const files = exporter.unredacted && checkSecrets(store, first, format, options);
  await write(exporter, store, [first, ...others], out === "-" ? undefined : out);
  if (files) warnAboutSecrets(files);
}

async function write(exporter: Exporter, store: Store, runs: Runs, out?: string): Promise<void> {
  if ("toFolder" in exporter) {
    if (out === undefined) throw new ProctorError("This format is a folder: name it with --out");
    prepareEmptyFolder(out);
    await exporter.toFolder(store, runs, out);
    return warn(`wrote ${out}`);
  }
  const chunks = await exporter.toFile(store, runs);
  const file =
    out ?? (exporter.extension && process.stdout.isTTY ? `${runs[0]}.${exporter.extension}` : undefined);
  if (file === undefined) return pipeline(chunks, process.stdout, { end: false });
  mkdirSync(dirname(file), { recursive: true });
  await pipeline(chunks, createWriteStream(file, { mode: exporter.unredacted ? 0o600 : 0o666 }));
  warn(`wrote ${file}`);
}

/** Refuses an exact copy that would carry a known secret. Returns the files that may hold one. */
function checkSecrets(store: Store, run: string, format: string, { unredacted }: { unredacted?: boolean }) {
  const redactor = fileRedactorFor(store.reader(run));
  const { known, suspected } = filesWithSecrets(store, run, redactor);
  if (unredacted) return [...known, ...suspected];
  if (holdsKnownSecret(store, run, redactor))
    throw new ProctorError(
      `The record of run ${run} holds a secret that was not known when it was stored. Remove it with \`proctor redact ${run}\`, or add --unredacted`,
    );
  if (known.length > 0)
    throw new ProctorError(
      `--format ${format} copies files exactly, and these hold secrets: ${oneLine(abridged(known, MOST_LISTED).join(", "), 2000)}. Use --format html, which is redacted, or add --unredacted`,
    );
  return suspected;
}

function warnAboutSecrets(files: string[]): void {
  warn(
    `this export holds the workspace's files unredacted${files.length > 0 ? ". These seem to hold secrets:" : ", with any secrets in them"}`,
  );
  for (const line of abridged(files, MOST_LISTED)) warn(`  ${oneLine(line)}`);
}
