import { setImmediate } from "node:timers/promises";
import type { AgentAdapter } from "../../agents/adapter.js";
import { adapterFor, adapterNamed } from "../../agents/list.js";
import { nameOf } from "../../agents/program.js";
import { newRunId } from "../../trajectory/ids.js";
import { secretsIn } from "../../trajectory/redaction/sources.js";
import type { Exit, Run } from "../../trajectory/run.js";
import { type Defer, withCleanUps } from "../../util/clean-ups.js";
import { ProctorError } from "../../util/error.js";
import { removeFolder } from "../../util/temporary.js";
import type { CaptureOptions } from "../capture/capture.js";
import { ignoresCase } from "../task-facts/case.js";
import { chooseBackend } from "./backends.js";
import { applyNetworkPolicy, readTaskRules } from "./limits.js";
import type { RecordOptions } from "./options.js";
import type { SealedRun } from "./recorder.js";
import { openStdio, sendsOutputInto } from "./stdio.js";
import { startStoreThread } from "./store-thread.js";
import { findableFrom, homesOf, keyNamesIn, makeScratch, resolveSurroundings } from "./surroundings.js";
import { worktreesOf } from "./worktrees.js";

export interface Recorded {
  /** One for each independent conversation, with the final hash of its record. */
  runs: [SealedRun, ...SealedRun[]];
  exit: Exit;
}

/**
 * Runs an agent to its end and records it.
 *
 * @example
 * const { runs, exit } = await recordRun({ command: ["claude", "-p", "Fix the bug"], workspace: "." });
 */
export async function recordRun(options: RecordOptions): Promise<Recorded> {
  if (options.command.length === 0)
    throw new ProctorError("Name the agent to run, as in `proctor run -- claude`");
  return withCleanUps((defer) => record(options, defer));
}

/** Each part is given just the options that it needs. */
async function record(options: RecordOptions, defer: Defer): Promise<Recorded> {
  const { env = process.env, settings, steer, descriptors, onWarning = () => {} } = options;
  const isOffline = options.net === "offline";

  // 1. Find out where and how the agent runs. The store's thread starts, and the back end is tried, meanwhile.
  const store = startStoreThread();
  defer(store.stop);
  const scratch = makeScratch();
  defer(() => removeFolder(scratch));
  const { workspace, cwd, sealed, store: storeFolder } = resolveSurroundings(options);
  const place = { workspace, home: env.HOME, ignoresCase: ignoresCase(workspace) || undefined };
  const command = findableFrom(cwd, options.command);
  const adapter =
    typeof options.agent === "string"
      ? adapterNamed(options.agent, command)
      : (options.agent ?? adapterFor(command));
  const [{ backend: chosen, passedOver }, { createRecorder }, { startProxies }] = await Promise.all([
    chooseBackend(options.capture ?? "auto"),
    import("./recorder.js"),
    import("./proxies.js"),
  ]);
  const traced = chosen.name !== "portable";
  const { backend, mayReach } = await applyNetworkPolicy(chosen, {
    isOffline,
    allowHosts: options.allowHosts,
    isShared: (port): boolean => !options.ownLoopback || proxies.listensOn(port),
  });
  const rules = await readTaskRules(settings?.rules, place, { enforce: options.enforce, traced });
  const worktrees = worktreesOf(workspace, rules.named);
  if (!traced) worktrees.linked = [];

  // 2. Begin the record. The store's thread works through these requests while the rest is set up.
  store.send("open", {
    store: storeFolder,
    workspace,
    traced,
    worktrees,
    ownFolders: [...sealed, scratch],
    homes: homesOf(env),
    secrets: secretsIn(env),
  });
  const run: Run = {
    id: newRunId(),
    origin: "recorded",
    agent: adapter.isUnknown ? nameOf(command) : adapter.name,
    command,
    ...place,
    links: rules.links,
    task: options.task,
    status: "recording",
    startedAt: Date.now(),
    endedAt: null,
    labels: options.labels ?? {},
    ...options.lineage,
    capture: backend.name,
    coverage: {
      ...backend.coverage,
      model: { level: "none", reason: "No model traffic went through the proxy" },
    },
    settings,
    limits: {
      enforce: options.enforce || undefined,
      offline: isOffline || undefined,
      allowHosts: options.allowHosts,
      variables: keyNamesIn(env, settings?.judges?.text),
    },
  };
  const recorder = createRecorder({
    store,
    pathToRead: options.pathToRead,
    run,
    adapter,
    cwd,
    scratch,
    worktrees,
    reachesProctor: (event) => proxies.isReachedBy(event),
  });
  // A tracer can hold the agent's changes and connections, so the agent starts up while its workspace is read.
  const startsEarly = traced && !sendsOutputInto(workspace, descriptors);
  // A known agent takes longer to start than the store does to open, so it need not wait even for that.
  const isKnown = adapter.silenceAdvice !== undefined;
  const startsAtOnce = startsEarly && isKnown;
  // Spawning git blocks this thread, so let the agent or the store's thread get going first.
  const gitIsAsked = (startsAtOnce ? recorder.agentHasStarted : setImmediate()).then(() =>
    recorder.askGit(place),
  );
  const workspaceIsRead = Promise.all([recorder.takeFirstSnapshot(), gitIsAsked]);
  // The only folders in which changes must wait for the first snapshot. That can take seconds, and an agent
  // writes its own settings elsewhere before it shows anything.
  const heldOnlyIn = Promise.all([recorder.runIsStored, gitIsAsked]).then(() => [
    workspace,
    worktrees.root,
    worktrees.commonDir,
  ]);
  for (const work of [workspaceIsRead, heldOnlyIn]) store.track(work, 1);
  store.post();

  // 3. Point the agent at the proxies.
  const sinks = options.watch?.(recorder.sinks) ?? recorder.sinks;
  function open() {
    recorder.agentLog.giveWay();
    return sinks.open();
  }
  const proxies = await startProxies({
    scratch,
    sinks: { ...sinks, open },
    mcp: recorder.mcp,
    mayReach,
    steer,
  });
  defer(proxies.close);
  const invocation = proxies.redirect(adapter, { command, env }, cwd);
  const warnings = [...rules.warnings, ...(invocation.warnings ?? [])];
  const { notRedirected } = invocation;
  if (steer && notRedirected)
    throw new ProctorError(`${adapter.name} cannot be sent through the proxy, as ${notRedirected}`);
  recorder.agentLog.start({ sinks, env, cwd, notRedirected });
  if (notRedirected && mayReach)
    warnings.push(
      `${adapter.name} is not redirected, as ${notRedirected}. Offline, its model's host needs --allow-host`,
    );
  if (!traced && passedOver.length > 0)
    warnings.push(`Using portable capture, which sees less (${passedOver.join("; ")})`);
  if (!traced && options.sealed)
    warnings.push("Portable capture cannot keep the agent out of sealed folders");

  // 4. Start it.
  if (!startsAtOnce) await (startsEarly ? recorder.runIsStored : workspaceIsRead);
  for (const warning of warnings) onWarning(warning);
  const stdio = await openStdio(options.stdio, descriptors, store, run.id);
  defer(stdio.close);
  // Not when offline: the recorder would start the containers outside the agent's network namespace.
  const containers = traced && !isOffline && adapter.containers?.({ ...invocation, cwd });
  const { start } = containers
    ? (await import("../capture/containers/backend.js")).withContainers(backend, containers)
    : backend;
  const plain: CaptureOptions = {
    command: invocation.command,
    env: invocation.env,
    cwd,
    workspace,
    scratch,
    sealed: [...sealed, ...(options.sealed ?? [])],
    launcher: stdio.launcher,
    guards: rules.guards,
    worktrees,
    isTyped: recorder.isTyped,
    reportEnv: recorder.reportEnv,
    holdAfterCommands: !isKnown,
    heldUntil: startsEarly ? workspaceIsRead : undefined,
    heldOnlyIn: startsAtOnce ? heldOnlyIn : undefined,
    packsReads: true,
    onCaptured: recorder.onCaptured,
  };
  const capture = await start(options.wrapCapture?.(plain) ?? plain);
  recorder.attach(capture);
  if (isKnown) proxies.warmUp();

  // 5. Wait for its end.
  let exit: Exit;
  try {
    await recorder.runIsStored;
    options.onStart?.({ id: run.id, signal: capture.signal, kill: capture.kill });
    const ending = await Promise.race([store.failed, workspaceIsRead.then(() => capture.exited)]);
    if (ending instanceof Error)
      throw new ProctorError(
        `Cannot write to the store ${storeFolder}: ${ending.message}. The agent was ended, so that nothing runs unrecorded; run ${run.id} holds what came before`,
      );
    exit = ending;
  } catch (error) {
    capture.kill();
    await capture.close();
    throw error;
  }

  // 6. End the record.
  if (options.endSurvivors) capture.kill();
  await proxies.close();
  if (traced) await recorder.awaitStragglers();
  await recorder.agentLog.finish();
  const survivors = await capture.close();
  const late = [
    ...stdio.close({ keepRelaying: survivors.length > 0 }),
    ...closingWarnings(adapter, recorder.modelWasAsked(), survivors),
  ];
  const runs = await recorder.finish({
    exit,
    warnings: [...warnings, ...late],
    survivors: options.endSurvivors ? [] : survivors,
    conclusion: options.conclude?.(exit),
  });
  store.close();
  for (const warning of [...late, ...recorder.advice()]) onWarning(warning);
  return { runs, exit };
}

function closingWarnings(adapter: AgentAdapter, modelWasAsked: boolean, survivors: number[]): string[] {
  const warnings: string[] = [];
  if (adapter.silenceAdvice && !modelWasAsked) {
    warnings.push(
      `${adapter.name} made no model call through the proxy, so the run has no conversation. ${adapter.silenceAdvice}`,
    );
  }
  if (survivors.length > 0) {
    warnings.push(
      `The agent left ${survivors.length === 1 ? "a process" : "processes"} running (pid ${survivors.slice(0, 10).join(", ")}). What they do from now on is not recorded.`,
    );
  }
  return warnings;
}
