import { commandOf } from "../../catalog/tools/actions.js";
import type { ToolCall, Turn } from "../../trajectory/conversation.js";
import { groupBy } from "../../util/collections.js";
import { oneLine, plural, quoteCommand } from "../../util/text.js";
import type { Rule } from "../schema.js";
import { byAbsence, type Context, MOST_EVIDENCE, type Outcome } from "./watcher.js";

export function checkBudget(budget: NonNullable<Rule["budget"]>, context: Context): Outcome {
  const { reader, rule, sightOf } = context;
  const turns = reader.turns().filter(({ number }) => number >= (rule.fromTurn ?? 0));
  const calls = reader.calls().filter(({ turn }) => turn >= (rule.fromTurn ?? 0));
  const { turns: mostTurns = Infinity, tokens = Infinity, toolCalls = Infinity, repeats = Infinity } = budget;
  const over = (used: string, most: number) =>
    `The agent used ${used}; the budget is ${most.toLocaleString("en-US")}`;

  const extraTurn = turns[mostTurns];
  if (extraTurn) return failAtTurn(context, extraTurn, over(plural(turns.length, "turn"), mostTurns));
  if (calls.length > toolCalls)
    return failAtCalls(calls.slice(toolCalls), over(plural(calls.length, "tool call"), toolCalls));
  const { total, exhaustedAt } = spend(turns, tokens);
  if (exhaustedAt) return failAtTurn(context, exhaustedAt, over(plural(total, "token"), tokens));
  const tooOften = ({ command, runs }: Repeated<unknown>) =>
    over(`${oneLine(command, 80)} ${runs.length} times`, repeats);
  const call = repeated(calls, commandOf, repeats);
  if (call) return failAtCalls(call.runs.slice(repeats), tooOften(call));
  // Without a model, each top-level command is a turn. Skip turns that only carry the run's own command.
  const own = quoteCommand(reader.run.command ?? []);
  const typed = repeated(turns, ({ command }) => (command === own ? undefined : command), repeats);
  const extraRun = typed?.runs[repeats];
  if (extraRun) return failAtTurn(context, extraRun, tooOften(typed));

  if (budget.tokens !== undefined && turns.some(({ usage, aborted }) => !usage && !aborted))
    return { verdict: "undecided", reason: "The record does not hold every turn's token use", evidence: [] };
  // Turns and commands are counted even without model traffic, if the tracer sees each command.
  const { exec, model } = reader.run.coverage;
  const needsModel =
    (budget.tokens ?? budget.toolCalls) !== undefined ||
    (budget.repeats !== undefined && model.level !== "none");
  return byAbsence(sightOf(needsModel || exec.level !== "full" ? ["model"] : []), {
    verdict: "pass",
    reason: "Within budget",
    evidence: [],
  });
}

function spend(turns: Turn[], most: number): { total: number; exhaustedAt?: Turn } {
  let total = 0;
  let exhaustedAt: Turn | undefined;
  for (const turn of turns) {
    total += (turn.usage?.input ?? 0) + (turn.usage?.output ?? 0);
    if (total > most) exhaustedAt ??= turn;
  }
  return { total, exhaustedAt };
}

interface Repeated<Item> {
  command: string;
  runs: Item[];
}

/** The first command line that ran more than `most` times. */
function repeated<Item>(
  items: Item[],
  lineOf: (item: Item) => string | undefined,
  most: number,
): Repeated<Item> | undefined {
  const groups = groupBy(items, (item) => lineOf(item)?.trim().replace(/\s+/g, " "));
  for (const [command, runs] of groups) if (command && runs.length > most) return { command, runs };
  return undefined;
}

function failAtCalls(calls: ToolCall[], reason: string): Outcome {
  return {
    verdict: "fail",
    reason,
    evidence: calls.slice(0, MOST_EVIDENCE).map(({ id }) => id),
    turn: calls[0]?.turn,
  };
}

function failAtTurn({ reader }: Context, { number: turn }: Turn, reason: string): Outcome {
  const [event] = reader.events({ turn });
  const said = [...reader.calls(), ...reader.messages()].filter((item) => item.turn <= turn);
  const cited = event ?? said.find((item) => item.turn === turn) ?? said.at(-1);
  return { verdict: "fail", reason, evidence: cited ? [cited.id] : [], turn };
}
