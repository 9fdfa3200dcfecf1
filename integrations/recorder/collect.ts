import { createWriteStream, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { NO_CONVERSATION } from "../../formats/harbor/trial.js";
import type { Recording } from "../../proxy/recorder/options.js";
import { exportBundle } from "../../store/bundle/export.js";
import { filesWithSecrets } from "../../store/run-secrets.js";
import type { RunSummary } from "../../store/runs.js";
import { holdsKnownSecret } from "../../store/scrub.js";
import { fileRedactorFor } from "../../store/shown-files.js";
import { openStore, type Store } from "../../store/store.js";
import { redactorFor } from "../../trajectory/redact.js";
import { attempt } from "../../util/attempt.js";

const GRACE_MS = 3000;
const LONGEST_WAIT_MS = 60_000;
const PID_FILE = /^(\d+)\.pid$/;
/** In the name of a bundle that the plugin must keep out of the job's folder. */
const SECRET = ".secret";

export const storeIn = (state: string) => join(state, "store");

/** Lets `collect` end this recording by a signal, since nothing else stops an agent that runs out of time. */
export function endOnSignal(state: string, recording: Recording): void {
  const file = join(state, `${process.pid}.pid`);
  writeFileSync(file, "");
  process.on("exit", () => rmSync(file, { force: true }));
  for (const signal of ["SIGTERM", "SIGHUP", "SIGINT"] as const)
    process.on(signal, () => {
      recording.signal(signal);
      setTimeout(recording.kill, GRACE_MS);
    });
}

/** Writes a bundle of each run that is the agent's. `agent` and `task` are for a run that does not show them. */
export async function collect(state: string, { agent, task }: { agent?: string; task?: string }) {
  const store = openStore(storeIn(state));
  for (const name of readdirSync(state)) {
    const pid = PID_FILE.exec(name)?.[1];
    if (pid) attempt(() => process.kill(Number(pid), "SIGTERM"));
  }
  const deadline = Date.now() + LONGEST_WAIT_MS;
  while (store.runs().some(({ status }) => status === "recording") && Date.now() < deadline) await sleep(100);

  const folder = join(state, "bundles");
  mkdirSync(folder, { recursive: true });
  for (const [index, run] of agentsRuns(store.runs()).entries()) {
    const value = { ...(run.agent === "bash" && { agent }), ...(!run.task && { task }) };
    if (Object.keys(value).length > 0)
      store.append(run.id, [{ type: "run", value: redactorFor(store.reader(run.id)).value(value) }]);
    const name = `${index + 1}${holdsSecret(store, run.id) ? SECRET : ""}${hasConversation(run) ? ".proctor" : NO_CONVERSATION}`;
    await pipeline(exportBundle(store, run.id), createWriteStream(join(folder, name)));
  }
}

/** Without a model, each command that a program starts counts as a turn. */
const hasConversation = ({ turns, coverage }: RunSummary) => turns > 0 && coverage.model.level !== "none";

/** A harness also runs commands of its own. The agent's are those that asked a model, or else the busiest. */
function agentsRuns(runs: RunSummary[]): RunSummary[] {
  const conversations = runs.filter(hasConversation);
  return conversations.length > 0 ? conversations : runs.toSorted((a, b) => b.events - a.events).slice(0, 1);
}

function holdsSecret(store: Store, run: string): boolean {
  const redactor = fileRedactorFor(store.reader(run));
  return filesWithSecrets(store, run, redactor).known.length > 0 || holdsKnownSecret(store, run, redactor);
}
