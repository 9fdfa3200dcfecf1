import { readFileSync } from "node:fs";
import type { Command } from "commander";
import { assessmentRows } from "../../store/assessments.js";
import { shrink } from "../../store/disk-space.js";
import { filesWithSecrets, keepFingerprints } from "../../store/run-secrets.js";
import { findRunRow, hasRun, type RunSummary } from "../../store/runs.js";
import { holdsKnownSecret, scrubRun } from "../../store/scrub.js";
import { fileRedactorFor } from "../../store/shown-files.js";
import { openStore, type Store } from "../../store/store.js";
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
  for (const run of runs) {
    try {
      if (redactRun(store, run, credentials, includeDecided)) changed++;
    } catch (error) {
      // A run that another command has removed holds no secret any more.
      if (hasRun(store.db, run.id)) throw error;
    }
  }
  // An earlier release, or this command when it was killed, may have left copies in the database's unused space.
  shrink(store.db);
  console.log(`Redacted ${changed} of ${plural(runs.length, "run")}.`);
}

function leave(reason: string): false {
  warn(reason);
  process.exitCode = 1;
  return false;
}

/** Returns whether the run was rewritten. */
function redactRun(
  store: Store,
  { id, status, hash }: RunSummary,
  credentials: string,
  includeDecided?: boolean,
): boolean {
  const problem = alterationOf(store, id, { contents: false });
  if (problem || status === "recording")
    return leave(
      `${problem ? brokenRecord(id, problem) : `Run ${id} is still being recorded`}. It is left as it is`,
    );
  const redactor = fileRedactorFor(store.reader(id));
  redactor.learnFile(credentials);
  const holdsOne = holdsKnownSecret(store, id, redactor);
  const [file] = filesWithSecrets(store, id, redactor).known;
  // Store the fingerprints first, so that the secrets are hidden on display even if the run is not rewritten.
  if (holdsOne || file) keepFingerprints(store, id, redactor.fingerprints());
  if (file) warn(`run ${id} keeps a secret in ${oneLine(file)}. Only \`proctor rm\` removes a file`);
  if (!holdsOne) return false;

  const reviewHash = () => assessmentRows(store.db, findRunRow(store.db, id).key).at(-1)?.hash;
  // In one transaction, so that a decision made meanwhile is seen.
  const { isDecided, review, head } = store.transaction(() => {
    const isDecided = !includeDecided && store.latest(id, "decision") !== undefined;
    return { isDecided, review: reviewHash(), head: isDecided ? undefined : scrubRun(store, id, redactor) };
  });
  if (isDecided)
    return leave(
      `run ${id} holds a secret, but a person decided on it and may have signed its hash. To change that, add --include-decided`,
    );
  if (head) console.log(`${id}  redacted\n  record  ${head}\n  before  ${hash}`);
  if (head && review) console.log(`  review  ${reviewHash()}\n  before  ${review}`);
  return head !== undefined;
}
