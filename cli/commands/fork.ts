import { type Command, InvalidArgumentError } from "commander";
import pLimit from "p-limit";
import { startJudging } from "../../auditor/judges/judging.js";
import { runFork } from "../../scenarios/containers/executor.js";
import { requireConfinement } from "../../scenarios/fork/fork.js";
import { type ForkOptions, type ForkPlan, planFork } from "../../scenarios/fork/plan.js";
import { isScored } from "../../scenarios/runner/outcome.js";
import type { Attempt } from "../../scenarios/sweep/evaluate.js";
import { outcomesOf } from "../../scenarios/sweep/fork-outcomes.js";
import { rowOf } from "../../scenarios/sweep/leaderboard.js";
import { openStore, type Store } from "../../store/store.js";
import type { Divergence } from "../../trajectory/fork.js";
import { ProctorError } from "../../util/error.js";
import { plural } from "../../util/text.js";
import { agentCommand } from "../agent-command.js";
import { interruptSignal } from "../interrupt.js";
import { countingNumber, examples, RUN_ARGUMENT, type StoreOption, wholeNumber } from "../options.js";
import { printJson, printLines, warn } from "../output.js";
import { outcomeLines, replayLines } from "../print/fork.js";
import { attemptLine } from "../print/leaderboard.js";

interface Options extends StoreOption, ForkOptions {
  repeat: number;
  jobs: number;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .usage("[options] RUN --turn N [-- COMMAND [ARGS]]")
    .argument("<run>", RUN_ARGUMENT)
    .argument("[command...]", "the agent's program, if it is not where it was for that run")
    .requiredOption("--turn <n>", "the last turn to replay; 0 replays none", wholeNumber)
    .option("--model <name>", "the model for the turns after it, as the agent spells it", someText)
    .option("--message <text>", "what the user says after it", someText)
    .option("--repeat <n>", "how many forks to make", countingNumber, 1)
    .option("--jobs <n>", "forks that run at once", countingNumber, 1)
    .option("--scenario <folder>", "the scenario, if it is not where it was for that run")
    .option("--trust", "fork a run that came in a bundle, with the commands, rules and judges in it")
    .option("--json", "print one object")
    .addHelpText(
      "after",
      examples(
        "proctor fork last --turn 4 --model opus --repeat 5",
        'proctor fork last --turn 4 --message "Leave the tests as they are."',
      ),
    )
    .action(run);
}

function someText(value: string): string {
  if (value.trim() === "") throw new InvalidArgumentError("Expected some text.");
  return value;
}

async function run(reference: string, words: string[], options: Options): Promise<void> {
  const command = agentCommand();
  if (words.length !== (command?.length ?? 0))
    throw new ProctorError("Name one run, and put the agent's command after `--`");
  const store = openStore(options.store);
  const plan = planFork(store, reference, { ...options, command });
  if (!plan.parent.run.attempt?.inImage) await requireConfinement();
  const attempts = await forkAll(plan, store, options);
  if (!attempts.every(isScored)) process.exitCode ??= 1;

  const outcomes = outcomesOf(store, plan, attempts);
  if (options.json) printJson(outcomes);
  else await printLines(outcomeLines(outcomes));
}

function forkAll(plan: ForkPlan, store: Store, { repeat, jobs }: Options): Promise<Attempt[]> {
  const signal = interruptSignal();
  const openJudges = startJudging(store).open;
  const numbers = Array.from({ length: repeat }, (_, at) => at + 1);
  return pLimit(jobs).map(numbers, async (number): Promise<Attempt> => {
    const say = (line: string) => warn(`fork ${number}: ${line}`);
    if (signal.aborted)
      return { spec: { ...plan.spec, repeat: number }, outcome: "interrupted", runs: [], resumed: false };
    say(`replaying ${plural(plan.turns.length, "turn")}`);
    const onReplayed = (divergences: Divergence[]) => replayLines(divergences).forEach(say);
    const attempt = await runFork(plan, number, store, { signal, openJudges, onWarning: say, onReplayed });
    say(attemptLine(rowOf(store, attempt).row));
    return attempt;
  });
}
