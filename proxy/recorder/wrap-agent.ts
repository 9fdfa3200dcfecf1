import type { AgentAdapter } from "../../agents/adapter.js";
import { adapterFor, adapterNamed } from "../../agents/list.js";
import { nameOf } from "../../agents/program.js";
import { loadsPreload } from "../../agents/redirect.js";
import { newRunId } from "../../trajectory/ids.js";
import type { Run } from "../../trajectory/run.js";
import { secretsIn } from "../../trajectory/secrets.js";
import type { Defer } from "../../util/clean-ups.js";
import { ProctorError } from "../../util/error.js";
import type { CaptureBackend, CaptureOptions } from "../capture/capture.js";
import { ignoresCase } from "../task-facts/case.js";
import { collectTaskFacts } from "../task-facts/collect.js";
import { checkedOutCommit } from "../task-facts/history.js";
import { chooseBackend } from "./backends.js";
import type { RecordOptions } from "./options.js";
import { startProxies } from "./proxies.js";
import type { Recorded } from "./record.js";
import { createRecorder } from "./recorder.js";
import { openStdio, sendsOutputInto } from "./stdio.js";
import type { StoreThread } from "./store-thread.js";
import { findableFrom, homesOf, keyNamesIn, resolveSurroundings } from "./surroundings.js";
import { readTaskRules } from "./task-rules.js";
import { worktreesOf } from "./worktrees.js";

/** Sets up the proxies and the capture, runs the agent, and ends the record. */
export async function wrapAgent(
  options: RecordOptions,
  store: StoreThread,
  scratch: string,
  defer: Defer,
): Promise<Recorded> {
  const { env = process.env, steer, onWarning = () => {} } = options;
  const { workspace, cwd, sealed, store: storeFolder } = resolveSurroundings(options);
  const command = findableFrom(cwd, options.command);
  const adapter =
    typeof options.agent === "string"
      ? adapterNamed(options.agent, command)
      : (options.agent ?? adapterFor(command));
  const { backend: chosen, passedOver } = await chooseBackend(options.capture ?? "auto");
  const { backend, mayReach } = await applyNetworkPolicy(
    chosen,
    options,
    (port): boolean => !options.ownLoopback || proxies.listensOn(port),
  );
  const place = { workspace, home: env.HOME, ignoresCase: ignoresCase(workspace) || undefined };
  const rules = await readTaskRules(options, place, backend);
  const traced = backend.name !== "portable";
  const worktrees = worktreesOf(workspace, rules.named);
  if (!traced) worktrees.linked = [];
  const [baseCommit, taskFacts] = await Promise.all([
    checkedOutCommit(workspace),
    collectTaskFacts(place, options.settings?.rules),
    store.call("open", {
      store: storeFolder,
      workspace,
      traced,
      worktrees,
      ownFolders: [...sealed, scratch],
      homes: homesOf(env),
      secrets: secretsIn(env),
    }),
  ]);

  const run: Run = {
    id: newRunId(),
    origin: "recorded",
    agent: adapter.isUnknown ? nameOf(command) : adapter.name,
    command,
    ...place,
    links: rules.links,
    baseCommit,
    task: options.task,
    taskFacts,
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
    settings: options.settings,
    limits: {
      enforce: options.enforce || undefined,
      offline: options.net === "offline" || undefined,
      allowHosts: options.allowHosts,
      variables: keyNamesIn(env, options.settings?.judges?.text),
    },
  };
  const recorder = createRecorder({
    store,
    run,
    adapter,
    cwd,
    worktrees,
    isPreload: (event) => "path" in event && loadsPreload(scratch, event),
    reachesProctor: (event) => proxies.isReachedBy(event),
  });
  const firstSnapshot = recorder.takeFirstSnapshot();
  store.track(firstSnapshot, 1);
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
  for (const warning of warnings) onWarning(warning);

  // A tracer can hold the agent's changes until the snapshot is there, so the agent starts up meanwhile.
  const startsEarly = traced && !sendsOutputInto(workspace, options.descriptors);
  await (startsEarly ? recorder.runIsStored : firstSnapshot);
  const stdio = await openStdio(options, store, run.id);
  defer(stdio.close);
  // The recorder would start the containers, outside the namespace in which offline mode keeps the agent.
  const containers = traced && options.net !== "offline" && adapter.containers?.({ ...invocation, cwd });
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
    holdAfterCommands: adapter.silenceAdvice === undefined,
    heldUntil: startsEarly ? firstSnapshot : undefined,
    onCaptured: recorder.onCaptured,
  };
  const capture = await start(options.wrapCapture?.(plain) ?? plain);
  recorder.attach(capture);
  options.onStart?.({ id: run.id, signal: capture.signal, kill: capture.kill });
  // A known agent is about to ask its model, and takes longer to start than this does.
  if (adapter.silenceAdvice) proxies.warmUp();

  const exit = await Promise.race([capture.exited, store.failed]);
  if (exit instanceof Error) {
    capture.kill();
    await capture.close();
    throw new ProctorError(
      `Cannot write to the store ${storeFolder}: ${exit.message}. The agent was ended, so that nothing runs unrecorded; run ${run.id} holds what came before`,
    );
  }
  if (options.endSurvivors) capture.kill();
  await firstSnapshot;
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
  await store.call("close");
  for (const warning of [...late, ...recorder.advice()]) onWarning(warning);
  return { runs, exit };
}

async function applyNetworkPolicy(
  backend: CaptureBackend,
  { net, allowHosts = [] }: RecordOptions,
  isShared: (port: number) => boolean,
) {
  if (net !== "offline") {
    if (allowHosts.length > 0)
      throw new ProctorError("--allow-host needs --net offline; otherwise every host is allowed");
    return { backend };
  }
  const [{ offlineBackend }, { mayReachUrl }] = await Promise.all([
    import("../capture/offline.js"),
    import("../network/allow-list.js"),
  ]);
  return { backend: offlineBackend(backend, allowHosts, isShared), mayReach: mayReachUrl(allowHosts) };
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
