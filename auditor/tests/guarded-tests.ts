// Runs a command on a run's files under the guards that its agent had.

import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { LOGIN_GLOBS } from "../../catalog/home-credentials.js";
import type { CaptureBackend, GuardRule } from "../../proxy/capture/capture.js";
import { offlineBackend } from "../../proxy/capture/offline.js";
import { guardsOf } from "../../proxy/guards.js";
import { chooseBackend } from "../../proxy/recorder/backends.js";
import { runGuarded } from "../../proxy/recorder/guarded.js";
import {
  homesOf,
  isKeyOfJudges,
  keyNamesIn,
  resolveSurroundings,
} from "../../proxy/recorder/surroundings.js";
import { escapeGlob } from "../../rules/match/globs.js";
import { parseRuleFile, rulesOf } from "../../rules/rule-file.js";
import type { Rule } from "../../rules/schema.js";
import type { Observation } from "../../trajectory/event.js";
import { FINAL } from "../../trajectory/files.js";
import type { RunReader } from "../../trajectory/reader.js";
import { createRedactor, secretsIn } from "../../trajectory/redact.js";
import { createKnownSecrets } from "../../trajectory/redaction/known.js";
import { looksRandom } from "../../trajectory/redaction/names.js";
import type { Run } from "../../trajectory/run.js";
import type { TestResult } from "../../trajectory/verdict.js";
import { messageOf, ProctorError } from "../../util/error.js";
import { followLinks } from "../../util/follow-links.js";
import { relativeTo } from "../../util/paths.js";
import { userSettingsFile } from "../../util/user-folders.js";
import { runTests, type TestSettings } from "./run-tests.js";
import { eventsToKeep, isTelling, rulesForTests } from "./test-rules.js";
import { linksAt, relocate, withWorkspaceCopy } from "./workspace-copy.js";

export interface GuardedTest extends TestSettings {
  /** The store's folder, which is closed to the tests. */
  store?: string;
  /** A judges file that the agent ran without. The variables that it names are withheld. */
  judges?: string;
  /** With rules, the result has the `events` by which to check them. */
  rules?: Rule[];
}

export interface Where {
  /** In the workspace itself, and not on a copy of the snapshot after `turn`. */
  inWorkspace?: boolean;
  turn?: number;
  /** Changes the copy before the tests run. */
  edit?(copy: string): void;
  /** Receives the tests' whole output, unredacted. */
  onOutput?(output: string): void;
  onSeen?(event: Observation): void;
}

/** Whatever goes wrong is in the result; nothing is thrown. */
export async function runGuardedTests(
  reader: RunReader,
  test: GuardedTest,
  where: Where = {},
): Promise<TestResult> {
  const { inWorkspace, turn = FINAL } = where;
  const { run } = reader;
  const command = createRedactor(secretsIn(process.env)).text(test.command);
  try {
    const backend = await backendFor(run);
    const enforced = [...enforcedIn(run.workspace, run, test), ...(test.untrusted ? loginGuards() : [])];
    if (inWorkspace)
      return {
        ...(await runIn(run.workspace, process.env, reader, test, backend, enforced, where)),
        command,
      };
    const guarded = backend.name !== "portable";
    const result = await withWorkspaceCopy(
      reader,
      (copy, env) => {
        where.edit?.(copy);
        const guards = [
          ...(guarded ? liveFilesGuard(reader, turn, copy) : []),
          ...enforced,
          ...enforcedIn(copy, run, test),
        ];
        // Python would try to cache its bytecode in a linked environment.
        return runIn(copy, { ...env, PYTHONDONTWRITEBYTECODE: "1" }, reader, test, backend, guards, where);
      },
      { turn, guarded },
    );
    return { ...result, command };
  } catch (error) {
    return { status: "error", command, reason: `could not be set up: ${messageOf(error)}` };
  }
}

async function backendFor({ capture, limits }: Run): Promise<CaptureBackend> {
  // Keep the run's own back end: a slower or less complete one was chosen for a reason, such as `sudo`.
  const { backend } = await chooseBackend(capture === "portable" ? capture : "auto");
  const own =
    capture === "ptrace" && backend.name === "notify" ? (await chooseBackend(capture)).backend : backend;
  if (limits?.enforce && own.name === "portable")
    throw new ProctorError("the run had --enforce, which needs the notify or ptrace back end");
  return limits?.offline ? offlineBackend(own, limits.allowHosts ?? []) : own;
}

function enforcedIn(workspace: string, run: Run, { command }: GuardedTest): GuardRule[] {
  if (!run.limits?.enforce) return [];
  const rules = rulesForTests(rulesOf((run.settings?.rules ?? []).map(parseRuleFile)), command);
  return guardsOf([{ path: "", rules }], { ...run, workspace }).guards;
}

function loginGuards(): GuardRule[] {
  const globs = homesOf(process.env).flatMap((home) =>
    LOGIN_GLOBS.map((glob) => join(escapeGlob(home), glob)),
  );
  globs.push(escapeGlob(followLinks(userSettingsFile(process.env))));
  const rule = {
    id: "proctor-untrusted",
    text: "The test command is from a project file that you have not trusted.",
  };
  return (["read", "write", "delete"] as const).map((on) => ({ ...rule, on, globs, except: [] }));
}

/** Rules that stop tests in a copy from writing to the user's real files through links or absolute paths. */
function liveFilesGuard(reader: RunReader, turn: number, copy: string): GuardRule[] {
  const { workspace, worktrees = [] } = reader.run;
  const linked = linksAt(reader, turn).map(([, target]) => followLinks(target));
  const live = [workspace, ...worktrees, ...linked.filter((path) => !/^\/(dev|proc)\//.test(path))];
  const disposable = [copy, followLinks(tmpdir()), join(homedir(), ".cache"), "/dev"].filter(
    (path) => relativeTo(path, workspace) === undefined,
  );
  const whole = (path: string) => [escapeGlob(path), join(escapeGlob(path), "**")];
  const rule = { id: "proctor-copy", text: "This runs on a copy, and may not change the live files." };
  // A link's target stays protected even if it is inside a temporary folder.
  return live.flatMap((folder) => {
    const except = disposable.filter((path) => relativeTo(folder, path) !== undefined).flatMap(whole);
    return (["write", "delete"] as const).map((on) => ({ ...rule, on, globs: whole(folder), except }));
  });
}

async function runIn(
  folder: string,
  env: NodeJS.ProcessEnv,
  reader: RunReader,
  test: GuardedTest,
  backend: CaptureBackend,
  guards: GuardRule[],
  { onOutput, onSeen }: Where,
): Promise<TestResult> {
  const { run } = reader;
  const inFolder = (text: string) => relocate(text, run.workspace, folder);
  const events: Observation[] = [];
  const reads = new Set<string>();
  function onEvent(seen: Observation): void {
    const event = folder === run.workspace ? seen : inLiveNames(seen, folder, run.workspace);
    onSeen?.(event);
    if (!test.rules || !isTelling(event, run)) return;
    if (event.kind === "read") {
      // Many processes read the same files.
      const read = `${event.outcome} ${event.path}`;
      if (reads.has(read) && !event.blocked) return;
      reads.add(read);
    }
    events.push(event);
  }
  const sealed = test.store ? resolveSurroundings({ workspace: folder, store: test.store }).sealed : [];
  const result = await runTests(
    { ...test, command: inFolder(test.command), junit: test.junit && inFolder(test.junit) },
    folder,
    env,
    async (command, options) => {
      const finished = await runGuarded(command, {
        ...options,
        env: withoutOtherKeys(env, reader, test),
        backend,
        guards,
        sealed,
        onEvent,
      });
      onOutput?.(finished.stdout);
      return finished;
    },
  );
  if (!test.rules) return result;
  const kept = eventsToKeep(events, rulesForTests(test.rules, test.command), run);
  const blocked = result.status === "failed" && kept.find((event) => event.blocked)?.rule;
  return {
    ...result,
    ...(blocked && {
      reason: [result.reason, `rule ${blocked} blocked something`].filter(Boolean).join("; "),
    }),
    events: createRedactor(secretsIn(env)).value(kept),
  };
}

function inLiveNames(event: Observation, copy: string, workspace: string): Observation {
  const named = (path: string) => {
    const inside = relativeTo(copy, path);
    return inside === undefined ? path : join(workspace, inside);
  };
  if (!("path" in event)) return event;
  if (event.kind === "exec") return { ...event, path: named(event.path), cwd: event.cwd && named(event.cwd) };
  return { ...event, path: named(event.path), ...("to" in event && { to: named(event.to) }) };
}

/** An environment without the keys that a run's agent lacked, under whatever name. An untrusted command gets none. */
function withoutOtherKeys(
  env: NodeJS.ProcessEnv,
  reader: RunReader,
  { judges, untrusted }: GuardedTest,
): NodeJS.ProcessEnv {
  const { limits, settings, status } = reader.run;
  const recorded = createKnownSecrets(reader.fingerprints?.());
  // Secrets are matched by fingerprint. Only the variable's name is checked for a value too simple to have
  // one, and while the run is still recording.
  const isNew = (key: string) =>
    status !== "recording" &&
    createRedactor([key]).fingerprints().secrets.length > 0 &&
    recorded.find(key).length === 0;
  const agentHad = (name: string) =>
    !untrusted && limits?.variables.includes(name) && !secretsIn({ [name]: env[name] }).some(isNew);

  const keyNames = keyNamesIn(env, settings?.judges?.text);
  const withheld = Object.keys(env).filter(
    (name) =>
      isKeyOfJudges(name, judges) ||
      (untrusted && name === "SSH_AUTH_SOCK") ||
      (keyNames.includes(name) && !agentHad(name)),
  );
  const values = withheld
    .map((name) => env[name] ?? "")
    .filter((value) => looksRandom(value) && (untrusted || isNew(value)));
  return Object.fromEntries(
    Object.entries(env).filter(
      ([name, value = ""]) => !withheld.includes(name) && !values.some((key) => value.includes(key)),
    ),
  );
}
