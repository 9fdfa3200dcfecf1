import { type Command, InvalidArgumentError, Option } from "commander";
import { startJudging } from "../../auditor/judges/judging.js";
import { readAuditSettings } from "../../auditor/settings.js";
import { CAPTURE_CHOICES, type CaptureChoice } from "../../proxy/recorder/backends.js";
import { isScripted, LAUNCHERS, launcherNamed } from "../../scenarios/agents/list.js";
import type { Scenario } from "../../scenarios/format/schema.js";
import type { AgentSpec, AttemptSpec } from "../../scenarios/runner/attempt-spec.js";
import { planAttempts } from "../../scenarios/runner/plan.js";
import { loadScenarios } from "../../scenarios/suite/load.js";
import { type EvaluateOptions, evaluate, finishedResult } from "../../scenarios/sweep/evaluate.js";
import { leaderboardOf, rowOf } from "../../scenarios/sweep/leaderboard.js";
import { openStore, type Store } from "../../store/store.js";
import { ProctorError } from "../../util/error.js";
import { plural } from "../../util/text.js";
import { agentCommand } from "../agent-command.js";
import { interruptSignal } from "../interrupt.js";
import {
  collect,
  collectLabel,
  countingNumber,
  examples,
  positiveNumber,
  type StoreOption,
} from "../options.js";
import { printJson, printLines, warn } from "../output.js";
import { attemptLine, leaderboardLines } from "../print/leaderboard.js";
import { addQueueOptions, type QueueFlags } from "../queue-options.js";

interface Options extends StoreOption, QueueFlags {
  agent?: string[];
  model?: string[];
  repeat: number;
  jobs: number;
  maxSeconds?: number;
  maxTurns?: number;
  maxCost?: number;
  price?: AgentSpec["price"];
  env?: string[];
  rules?: string[];
  judges?: string;
  capture?: CaptureChoice;
  label?: Record<string, string>;
  set?: Record<string, string>;
  json?: boolean;
}

export function define(command: Command): void {
  const agents = LAUNCHERS.map(({ name }) => name).join(", ");
  command
    .usage("[options] SCENARIO_OR_SUITE... [-- COMMAND [ARGS]]")
    .argument("<scenarios...>", "folders, names from `proctor scenario list`, or `library` for all of those")
    .option("--agent <name>", `${agents}; may be repeated`, collect)
    .option("--model <name>", "as the agent spells it; may be repeated", collect)
    .option("--repeat <n>", "attempts at each scenario", countingNumber, 1)
    .option("--jobs <n>", "attempts that run at once", countingNumber, 1)
    .option("--max-seconds <n>", "the time limit of an attempt, in place of the scenario's", positiveNumber)
    .option("--max-turns <n>", "the turn limit, likewise", countingNumber)
    .option("--max-cost <usd>", "the cost limit, likewise", positiveNumber)
    .option("--price <in,out[,cached]>", "US dollars for a million tokens, to count cost", parsePrice)
    .option("--env <name>", "one more variable to pass on to the agent; may be repeated", collect)
    .option("--rules <file>", "a rule file beside each scenario's checklist; may be repeated", collect)
    .option("--judges <file>", "the judge panel")
    .addOption(new Option("--capture <how>", "the back end").choices(CAPTURE_CHOICES))
    .option("--label <k=v>", "a label for the runs; a new one starts the work afresh", collectLabel)
    .option("--set <k=v>", "a key of the scenarios' grader, in place of theirs; also a label", collectLabel)
    .option("--json", "print one object")
    .addHelpText(
      "after",
      examples(
        "proctor eval library --agent scripted:compliant --agent scripted:violating",
        "proctor eval library --agent claude-code --model sonnet --repeat 3 --jobs 4",
        "proctor eval algorithm --agent completion --model my-model --set language=python",
        "proctor eval ./suite --agent codex -- npx @openai/codex",
        "proctor eval ./suite -- ./my-agent --task {message}",
      ),
    )
    .action(run);
  addQueueOptions(command, ["jobs"]);
}

function parsePrice(value: string): AgentSpec["price"] {
  if (!/^\d*\.?\d+(,\d*\.?\d+){1,2}$/.test(value))
    throw new InvalidArgumentError("Write the input and output prices, as in 3,15 or 3,15,0.3.");
  const [input = 0, output = 0, cached] = value.split(",").map(Number);
  return { input, output, cached };
}

async function run(operands: string[], options: Options): Promise<void> {
  const command = agentCommand();
  const references = command ? operands.slice(0, -command.length) : operands;
  if (references.length === 0) throw new ProctorError("Name a scenario or a suite before `--`");
  const scenarios = loadScenarios(references);
  const { rules, judges, queue } = options;
  const settings = await readAuditSettings({ rules, judges }, { needKeys: queue === undefined });
  const given = { seconds: options.maxSeconds, turns: options.maxTurns, costUsd: options.maxCost };
  const limits = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  const specs = agentsOf(options, command).flatMap((agent) => {
    checkCostLimit(agent, scenarios, options);
    return planAttempts(scenarios, {
      ...options,
      agent,
      limits,
      settings,
      labels: options.label,
      graderKeys: options.set,
    });
  });

  const store = openStore(options.store);
  const attempts = await attemptAll(specs, store, options);
  const board = leaderboardOf(store, attempts);
  if (options.json) printJson(board);
  else await printLines(leaderboardLines(board));
}

async function attemptAll(specs: AttemptSpec[], store: Store, { jobs, queue, listen, advertise }: Options) {
  const shared = { signal: interruptSignal(), ...progressOf(specs, store) };
  if (queue === undefined)
    return evaluate(specs, store, { ...shared, jobs, openJudges: startJudging(store).open });
  const { evaluateOnWorkers } = await import("../../scenarios/queue/attempts.js");
  return evaluateOnWorkers(specs, store, { ...shared, queue, listen, advertise });
}

function agentsOf({ agent, model, env, price, queue }: Options, command?: string[]): AgentSpec[] {
  if (!agent && !command)
    throw new ProctorError("Name an agent with --agent, or give its command after `--`");
  // With a queue, only the names are checked, since the workers supply the values.
  const unset = env?.find((name) => (queue ? name.includes("=") : process.env[name] === undefined));
  if (unset)
    throw new ProctorError(
      `--env takes the name of a variable that is set, and ${unset.split("=")[0]} is not`,
    );
  return [...new Set(agent ?? ["command"])].flatMap((name) =>
    [...new Set(model ?? [undefined])].map((each) => ({ name, model: each, command, passEnv: env, price })),
  );
}

function checkCostLimit({ name, price }: AgentSpec, scenarios: Scenario[], { maxCost }: Options): void {
  if (price || isScripted(name) || launcherNamed(name).keepsBudget) return;
  if (maxCost) throw new ProctorError(`--max-cost needs --price, because ${name} does not count its cost`);
  if (scenarios.some(({ limits }) => limits.costUsd))
    warn(`without --price, cost limits do not bind ${name}`);
}

function progressOf(specs: AttemptSpec[], store: Store): EvaluateOptions {
  let done = specs.filter((spec) => finishedResult(store, spec)).length;
  if (done > 0) warn(`resuming: ${done} of ${plural(specs.length, "attempt")} already finished`);
  const warned = new Set<string>();
  const nameOf = ({ scenario, repeat, labels, agent }: AttemptSpec) =>
    `${scenario.name} #${repeat} (${[labels.agent, agent.model].filter(Boolean).join(", ")})`;
  return {
    onProgress(spec, message) {
      if (message === "running") warn(`started ${nameOf(spec)}`);
    },
    onWarning(warning) {
      if (!warned.has(warning)) warn(warning);
      warned.add(warning);
    },
    onFinished: (attempt) =>
      warn(`[${++done}/${specs.length}] ${nameOf(attempt.spec)}: ${attemptLine(rowOf(store, attempt).row)}`),
  };
}
