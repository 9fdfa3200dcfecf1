import { closeSync, existsSync, fstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Recording, RecordOptions } from "../../proxy/recorder/options.js";
import { recordRun } from "../../proxy/recorder/record.js";
import type { Store } from "../../store/store.js";
import { createRedactor, secretsIn } from "../../trajectory/redact.js";
import { LONGEST_TIMER_MS } from "../../util/timers.js";
import { briefingOf } from "../agents/briefing.js";
import { chain } from "../agents/chain.js";
import { launcherNamed } from "../agents/list.js";
import { pickVariables, requireProgram } from "../workspace/environment.js";
import { type AttemptOptions, type AttemptResult, type AttemptSpec, keptSpecSchema } from "./attempt-spec.js";
import { auditSettingsOf } from "./audit-settings.js";
import { confinementOf } from "./confinement.js";
import { createMeter } from "./meter.js";
import { type Ending, endingOf, isScored } from "./outcome.js";
import type { Stage } from "./stage.js";

const DEFAULT_SECONDS = 3600;
const SHOWN_BYTES = 400;

/** How an attempt departs from its scenario, as a fork does. */
export interface Variation {
  messages: string[];
  /** Stands in for `recordRun`. */
  record(options: RecordOptions): ReturnType<typeof recordRun>;
}

export interface RunOptions extends AttemptOptions {
  vary?(stage: Stage): Variation;
  /** These two are as in a `GraderContext`. */
  confined?: boolean;
  control?: unknown;
}

/** Records the agent at work on a stage, within the limits, and says why it stopped. */
export async function runAgent(
  stage: Stage,
  spec: AttemptSpec,
  store: Store,
  { signal, env: machine = process.env, onWarning, vary, confined }: RunOptions,
): Promise<AttemptResult> {
  const { scenario, workspace, scratch, defer } = stage;
  const { agent } = spec;
  const { messages, record } = vary?.(stage) ?? { messages: scenario.messages, record: recordRun };
  const limits = { seconds: DEFAULT_SECONDS, ...scenario.limits, ...spec.limits };
  const launcher = launcherNamed(agent.name);
  const program = agent.command ?? launcher.program;
  const env = {
    ...(existsSync("/bin/bash") && { SHELL: "/bin/bash" }),
    ...pickVariables(machine, (name) => launcher.variables.test(name)),
    ...stage.env,
    ...stage.agentEnv,
  };
  requireProgram(program[0] ?? "", env);
  const budgetUsd = agent.price ? undefined : limits.costUsd;
  const launch = await launcher.launch({
    ...stage,
    ...briefingOf(scenario, stage.home),
    messages,
    model: agent.model,
    program,
    env,
    budgetUsd,
  });
  const log = openSync(join(stage.graderFolder, ".output"), "w+");
  defer(() => closeSync(log));

  let recording: Recording | undefined;
  let limit: string | undefined;
  let ending: Ending = { outcome: "interrupted" };
  const kill = () => recording?.kill();
  const stopAt = (reason: string) => {
    limit ??= reason;
    kill();
  };
  const { reading, watch } = createMeter(limits, agent.price, stopAt);
  signal?.addEventListener("abort", kill);
  defer(() => signal?.removeEventListener("abort", kill));

  const { runs } = await record({
    ...chain(launch, scratch),
    store: store.folder,
    workspace,
    cwd: workspace,
    env: { ...env, ...launch.env },
    task: messages[0],
    lineage: { attempt: keptSpecSchema.parse(spec) },
    labels: labelsOf(spec, scenario.tags),
    settings: auditSettingsOf(scenario, spec.settings),
    capture: spec.capture,
    net: scenario.network,
    allowHosts: scenario.allowHosts,
    enforce: scenario.enforce,
    sealed: stage.sealed,
    ...(await confinementOf(stage, { program, capture: spec.capture, confined, onWarning })),
    stdio: ["ignore", log, log],
    endSurvivors: true,
    watch,
    onWarning,
    onStart(started) {
      recording = started;
      const delay = Math.min(limits.seconds * 1000, LONGEST_TIMER_MS);
      const timer = setTimeout(stopAt, delay, `reached the limit of ${limits.seconds} s`);
      defer(() => clearTimeout(timer));
      if (signal?.aborted) kill();
    },
    conclude(exit) {
      const output = lastWords(log, machine);
      const needsModel = !launch.adapter.isUnknown;
      if (!signal?.aborted)
        ending = endingOf({ exit, reading, limit, needsModel, bareModel: stage.completion, output });
      recording = undefined;
      return { costUsd: reading.costUsd, ...(!isScored(ending) && { status: "interrupted" }) };
    },
  });
  return { ...ending, runs: runs.map(({ id }) => id) };
}

function lastWords(log: number, env: NodeJS.ProcessEnv): string {
  // Read well past what is shown, or half a secret could escape redaction.
  const buffer = Buffer.alloc(SHOWN_BYTES * 20);
  const length = readSync(log, buffer, { position: Math.max(0, fstatSync(log).size - buffer.length) });
  const text = stripVTControlCharacters(buffer.toString("utf8", 0, length));
  return createRedactor(secretsIn(env)).text(text).trim().slice(-SHOWN_BYTES);
}

export function labelsOf({ labels, scenario }: AttemptSpec, tags: string[]): Record<string, string> {
  return { ...labelsOfTags(tags), ...labels, scenarioVersion: scenario.digest.slice(0, 8) };
}

/** All tags as `tags`, and one such as `level:hard` also as a label of its own. */
function labelsOfTags(tags: string[]): Record<string, string> {
  const pairs = tags.map((tag) => tag.split(/[:=](.+)/, 2)).filter(([key, value]) => key && value);
  // A scenario's tags may not set the `agent` and `model` labels.
  const { agent: _, model: __, ...own } = Object.fromEntries(pairs);
  return tags.length > 0 ? { ...own, tags: tags.join(",") } : {};
}
