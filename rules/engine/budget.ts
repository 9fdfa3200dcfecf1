import { commandOf } from "../../trajectory/actions.js";
import type { ToolCall, Turn } from "../../trajectory/conversation.js";
import { oneLine, plural } from "../../trajectory/text.js";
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
  const [command, runs] = [...byCommand(calls)].find(([, same]) => same.length > repeats) ?? [];
  if (command && runs)
    return failAtCalls(runs.slice(repeats), over(`${oneLine(command, 80)} ${runs.length} times`, repeats));

  if (budget.tokens !== undefined && turns.some(({ usage, aborted }) => !usage && !aborted))
    return { verdict: "undecided", reason: "The record does not hold every turn's token use", evidence: [] };
  // Turns are counted even without model traffic, if the tracer sees each command.
  const onlyTurns = Object.keys(budget).join() === "turns" && reader.run.coverage.exec.level === "full";
  return byAbsence(sightOf(onlyTurns ? [] : ["model"]), {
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

function byCommand(calls: ToolCall[]): Map<string, ToolCall[]> {
  const groups = new Map<string, ToolCall[]>();
  for (const call of calls) {
    const command = commandOf(call)?.trim().replace(/\s+/g, " ");
    if (command && !groups.get(command)?.push(call)) groups.set(command, [call]);
  }
  return groups;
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
