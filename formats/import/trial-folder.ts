import { realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { joinedId, joinRuns } from "../../store/join.js";
import { removeRuns } from "../../store/remove.js";
import { openStore, type Store } from "../../store/store.js";
import { messageOf } from "../../util/error.js";
import { relativeTo } from "../../util/paths.js";
import { makeTemporaryFolder, removeFolder } from "../../util/temporary.js";
import { UnknownFormatError } from "../format.js";
import { NO_CONVERSATION, RECORDS_FOLDER, type Trial, WITHHELD_FILE } from "../harbor/trial.js";
import { type LoggedRun, loggedRunOf, readTranscripts } from "../read.js";
import { firstRecord, type Log, openLog } from "../source/log.js";
import { Transcript } from "../transcript.js";
import { holdsBundle, importBundleFile } from "./bundle-file.js";
import { filesUnder, LOG_NAME, readingRank } from "./files.js";
import type { Keep, Kept } from "./keep.js";

interface Account {
  format: string;
  transcript: Transcript;
}

interface Importing {
  store: Store;
  keep: Keep;
  warn(text: string): void;
}

/**
 * Imports a Harbor trial as one run, from the best record in its folder: bundles, which hold what the kernel saw,
 * or else the fullest logs. `log` is the file that describes the trial.
 */
export async function importTrial(
  trial: Trial,
  log: Log,
  { store, keep, warn }: Importing,
): Promise<Kept & { format: string }> {
  const folder = dirname(log.path);
  const files = filesUnder(folder, (path, error) => warn(`${path}: ${messageOf(error)}`));
  for (const file of files) log.folder.parts.set(realpathSync(file), log.name);
  const note = log.neighbour(WITHHELD_FILE);
  const withheld = note && (await firstRecord(note).catch(() => undefined))?.run;
  const run = withheld ? store.runs().find(({ id }) => id === withheld) : undefined;
  if (run) return { run, status: "unchanged", format: run.capture === "transcript" ? "harbor" : "bundle" };
  if (note) warn("The trial's record holds a secret and is not in its folder, so its logs were read instead");

  const own = { root: folder, parts: new Map<string, string>() };
  const logsIn = (name: string) =>
    files
      .filter((file) => relativeTo(join(folder, name), file) !== undefined)
      .map((file) => openLog(realpathSync(file), file, own));
  const steps = trial.agentFolders.map(logsIn);
  let accounts: Account[] | undefined;
  async function readAccounts(): Promise<Account[]> {
    const found: Account[] = [];
    for (const step of steps) found.push(...(await bestAccounts(step, warn)));
    return found;
  }

  const recorded = logsIn(RECORDS_FOLDER);
  const bundles = recorded.length > 0 ? recorded : await bundleAmong(steps.flat(), warn);
  // Without the conversation, a bundle says less about what was asked and answered than a log does.
  if (bundles.every(({ path }) => path.endsWith(NO_CONVERSATION))) accounts = await readAccounts();
  if (bundles.length > 0 && !accounts?.some(({ transcript }) => transcript.calls.length > 0)) {
    try {
      return await importBundles(trial, bundles, { store, keep });
    } catch (error) {
      warn(`The trial's bundle was left out: ${messageOf(error)}`);
    }
  }

  accounts ??= await readAccounts();
  const logged = await runOf(trial, accounts, log.name);
  const kept = keep({ ...logged, labels: trial.labels });
  if (kept.status !== "unchanged") for (const warning of logged.trajectory.run.warnings ?? []) warn(warning);
  return { ...kept, format: accounts[0]?.format ?? "harbor" };
}

async function bundleAmong(files: Log[], warn: Importing["warn"]): Promise<Log[]> {
  const bundles: Log[] = [];
  for (const file of files) if (await holdsBundle(file).catch(() => false)) bundles.push(file);
  if (bundles.length <= 1) return bundles;
  warn("The trial holds several bundles, so its logs were read instead");
  return [];
}

async function importBundles(trial: Trial, bundles: Log[], { store, keep }: Omit<Importing, "warn">) {
  const headers = await Promise.all(bundles.map(firstRecord));
  const parts = headers.map((header) => String(header?.run));
  const id = parts.length > 1 ? joinedId(headers.map((header) => String(header?.hash))) : String(parts[0]);
  const runs = store.runs();
  const known = runs.find((run) => run.id === id);
  // A store may hold the trial as a run for each step, with verdicts that a joined run would lack.
  const [step] = runs.filter((run) => run.labels.part !== undefined && run.id === parts[0]);
  if (step && parts.every((part) => runs.some((run) => run.id === part)))
    return { run: step, status: "unchanged" as const, format: "bundle" };
  // Labels are appended to the record, after which its bundle no longer matches it.
  const isLabelled = trial.labels.trial !== undefined && known?.labels.trial === trial.labels.trial;
  if (bundles.length === 1 && !isLabelled) await importBundleFile(store, bundles[0] as Log);
  else if (!known) await joinBundles(store, bundles);

  // The steps that were imported before the trial ended. Any that a person has reviewed is kept.
  const earlier = runs.filter(
    (run) =>
      run !== known &&
      run.labels.trial === trial.labels.trial &&
      (run.joins ?? [run]).every((part) => parts.includes(part.id)) &&
      !store.latest(run.id, "decision"),
  );
  if (!known && earlier.length > 0)
    removeRuns(
      store,
      earlier.map((run) => run.id),
    );
  const { costUsd, tests } = trial.facts;
  if (costUsd !== undefined && store.summary(id).costUsd === undefined)
    store.append(id, [{ type: "run", value: { costUsd } }]);
  return {
    ...keep({ id, status: known ? "unchanged" : "new", labels: trial.labels, tests }),
    format: "bundle",
  };
}

/**
 * Joins a trial's step bundles into one run. All are verified in a scratch store first, so that a failure
 * cannot leave some steps looking like the whole trial.
 */
async function joinBundles(store: Store, bundles: Log[]): Promise<void> {
  const scratch = openStore(makeTemporaryFolder("proctor-steps-"));
  try {
    for (const bundle of bundles) await importBundleFile(scratch, bundle);
    joinRuns(store, scratch, bundles.map(({ path }) => basename(path)).join(", "));
  } finally {
    scratch.close();
    removeFolder(scratch.folder);
  }
}

/**
 * The conversations in the log format with the most calls. Ties go to one with the prompt, then the agent's
 * own.
 */
async function bestAccounts(files: Log[], warn: (text: string) => void): Promise<Account[]> {
  const byFormat = new Map<string, Account[]>();
  for (const file of files.toSorted((a, b) => readingRank(a.path) - readingRank(b.path))) {
    if (file.folder.parts.has(file.path)) continue;
    try {
      for await (const account of readTranscripts(file))
        byFormat.set(account.format, withAccount(byFormat.get(account.format) ?? [], account));
    } catch (error) {
      if (LOG_NAME.test(file.path) && !(error instanceof UnknownFormatError)) warn(messageOf(error));
    }
  }
  const merit = (accounts: Account[]) =>
    accounts.reduce((calls, { transcript }) => calls + transcript.calls.length, 0) * 4 +
    (accounts.some(({ transcript }) => transcript.messages.some(({ role }) => role === "user")) ? 2 : 0) +
    (accounts[0]?.format === "atif" ? 0 : 1);
  const [best = []] = [...byFormat.values()].sort((a, b) => merit(b) - merit(a));
  const start = ({ transcript }: Account) => transcript.turns[0]?.startedAt ?? 0;
  return best.sort((a, b) => start(a) - start(b));
}

/** Of two copies of one conversation, the longer stays. */
function withAccount(accounts: Account[], account: Account): Account[] {
  const opening = ({ transcript: { facts, turns, calls } }: Account) =>
    JSON.stringify([facts.conversationId, turns[0]?.replyId, turns[0]?.startedAt, calls[0]?.input]);
  const copy = accounts.find((other) => opening(other) === opening(account));
  if (!copy) return [...accounts, account];
  return copy.transcript.turns.length < account.transcript.turns.length
    ? accounts.with(accounts.indexOf(copy), account)
    : accounts;
}

async function runOf({ facts, key, error }: Trial, accounts: Account[], file: string): Promise<LoggedRun> {
  const [first, ...later] = accounts.reduce(withAccount, []);
  const transcript = first?.transcript ?? new Transcript({ ...facts });
  for (const account of later) transcript.append(account.transcript);
  if (!first) transcript.gap("the trial holds no log of its agent in a known format");
  if (error) transcript.warnings.add(`The trial ended with ${error}`);
  transcript.facts.model ??= facts.model;
  transcript.facts.costUsd ??= facts.costUsd;
  Object.assign(transcript.facts, { instanceId: facts.instanceId, tests: facts.tests });
  const logged = await loggedRunOf(transcript, { file, format: first?.format ?? "harbor" });
  if (logged.trajectory.run.source) logged.trajectory.run.source.key = key;
  return logged;
}
