import { readFileSync } from "node:fs";
import type { Command } from "commander";
import { assessmentRows } from "../../store/assessments.js";
import { shrink } from "../../store/disk-space.js";
import { filesWithSecrets, keepFingerprints } from "../../store/run-secrets.js";
import { findRunRow } from "../../store/runs.js";
import { holdsKnownSecret, scrubRun } from "../../store/scrub.js";
import { fileRedactorFor } from "../../store/shown-files.js";
import { openStore } from "../../store/store.js";
import { alterationOf, brokenRecord } from "../../store/verify.js";
import { decodeText } from "../../util/encoding.js";
import { ProctorError } from "../../util/error.js";
import { oneLine, plural } from "../../util/text.js";
import { examples, RUN_ARGUMENT, type StoreOption } from "../options.js";
import { warn } from "../output.js";

interface Options extends StoreOption {
  all?: boolean;
  from?: string;
  includeDecided?: boolean;
}

export function define(command: Command): void {
  command
    .argument("[runs...]", RUN_ARGUMENT)
    .option("--all", "every run in the store")
    .option("--from <file>", "also the secrets in this credential file, such as a .env")
    .option(
      "--include-decided",
      "also runs with a person's decision, whose signed hashes then no longer verify",
    )
    .addHelpText("after", examples("proctor redact last", "proctor redact --all --from ~/.aws/credentials"))
    .action(redact);
}

function redact(references: string[], { all, from, includeDecided, ...options }: Options): void {
  if (references.length > 0 === Boolean(all))
    throw new ProctorError("Name the runs to redact, such as `last`, or give --all, but not both");
  const credentials = from === undefined ? "" : decodeText(readFileSync(from));
  const store = openStore(options.store);
  const runs = all ? store.runs({ undos: true }) : references.map((run) => store.summary(run));
  let changed = 0;
  for (const { id, status, hash } of runs) {
    const problem = alterationOf(store, id, { contents: false });
    if (problem || status === "recording") {
      warn(
        `${problem ? brokenRecord(id, problem) : `Run ${id} is still being recorded`}. It is left as it is`,
      );
      process.exitCode = 1;
      continue;
    }
    const redactor = fileRedactorFor(store.reader(id));
    redactor.learnFile(credentials);
    const holdsOne = holdsKnownSecret(store, id, redactor);
    const files = filesWithSecrets(store, id, redactor).known;
    // Store the fingerprints first, so that the secrets are hidden on display even if the run is not
    // rewritten.
    if (holdsOne || files.length > 0) keepFingerprints(store, id, redactor.fingerprints());
    if (holdsOne && !includeDecided && store.latest(id, "decision")) {
      warn(
        `run ${id} holds a secret, but a person decided on it and may have signed its hash. To change that, add --include-decided`,
      );
      process.exitCode = 1;
    } else if (holdsOne) {
      const reviewHash = () => assessmentRows(store.db, findRunRow(store.db, id).key).at(-1)?.hash;
      const review = reviewHash();
      const head = scrubRun(store, id, redactor);
      if (head) console.log(`${id}  redacted\n  record  ${head}\n  before  ${hash}`);
      if (head && review) console.log(`  review  ${reviewHash()}\n  before  ${review}`);
      if (head) changed++;
    }
    if (files[0])
      warn(`run ${id} keeps a secret in ${oneLine(files[0])}. Only \`proctor rm\` removes a file`);
  }
  // An earlier release, or this command when it was killed, may have left copies in the database's unused space.
  shrink(store.db);
  console.log(`Redacted ${changed} of ${plural(runs.length, "run")}.`);
}
