// Normalises a run's turns for comparison with another's, by removing ids and the workspace's path.
import { dirname } from "node:path";
import { actionsOf, commandOf, pathsOf } from "../../catalog/tools/actions.js";
import type { ToolCall } from "../../trajectory/conversation.js";
import type { RunReader } from "../../trajectory/reader.js";
import type { Run } from "../../trajectory/run.js";
import { groupBy } from "../../util/collections.js";
import { isRecord } from "../../util/json.js";
import { escapeRegExp } from "../../util/text.js";

export interface Step {
  turn: number;
  /** For `align`: the whole calls, what they are aimed at, the kind of the first, and whether there are any. */
  keys: string[];
  /** Which of the calls failed. */
  outcome: string;
  text: { prompt: string; calls: string; results: string; reply: string };
}

/** Indexed by turn. Turn 0 is what came before the first reply. */
export function stepsOf(reader: RunReader): Step[] {
  const relative = relativizer(reader.run);
  const turns = new Map(reader.turns().map((turn) => [turn.number, turn]));
  const callsIn = groupBy(reader.calls(), ({ turn }) => turn);
  const messagesIn = groupBy(reader.messages(), ({ turn }) => turn);
  const numbers = [...new Set([0, ...turns.keys(), ...callsIn.keys()])].sort((a, b) => a - b);
  return numbers.map((turn) => {
    const { thread, command } = turns.get(turn) ?? {};
    const made = callsIn.get(turn) ?? [];
    const calls: Call[] = command === undefined ? made : [{ name: "shell", input: { command } }];
    const results = made.map(({ id }) => reader.result(id));
    const said = (role: string) =>
      (messagesIn.get(turn) ?? []).flatMap((message) => (message.role === role ? message.text : []));
    const joined = (texts: string[]) => relative(texts.join("\n\n"));
    const text = {
      prompt: joined(said("user")),
      calls: joined(calls.map(textOf)),
      results: joined(results.flatMap((result) => result?.text ?? [])),
      reply: joined(said("assistant")),
    };
    const keys = [text.calls, joined(calls.map(aimOf)), calls.slice(0, 1).map(kindOf), calls.length > 0];
    return {
      turn,
      keys: keys.map((key) => `${thread ? "sub-agent" : "main"} ${key}`),
      outcome: results.map((result) => Boolean(result?.isError || result?.exitCode)).join(),
      text,
    };
  });
}

type Call = Pick<ToolCall, "name" | "input">;

/** A command is the same whatever the shell tool is called, and however the model describes it. */
function textOf(call: Call): string {
  const [action] = actionsOf(call);
  if (action?.kind === "shell") return `$ ${action.command}${action.cwd ? `\nin ${action.cwd}` : ""}`;
  return `${call.name}\n${linesOf(call.input, "").join("\n")}`;
}

function linesOf(value: unknown, name: string): string[] {
  if (!isRecord(value) && !Array.isArray(value)) return [name ? `${name}: ${value}` : String(value ?? "")];
  return Object.entries(value)
    .sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }))
    .flatMap(([key, inner]) => linesOf(inner, name ? `${name}.${key}` : key));
}

/** A command's first two words, or the files that a tool reads or changes, or else the tool. */
function aimOf(call: Call): string {
  const command = commandOf(call);
  if (command !== undefined) return command.trim().split(/\s+/, 2).join(" ");
  return [kindOf(call), ...pathsOf(call)].join(" ");
}

function kindOf(call: Call): string {
  const kind = actionsOf(call)[0]?.kind ?? call.name;
  return kind === "edit" || kind === "patch" ? "write" : kind;
}

/** Makes paths in a text relative to the workspace, or to its parent folder for an attempt at a scenario. */
function relativizer({ workspace, attempt }: Run): (text: string) => string {
  const whole = (folder: string) => new RegExp(`(?<![\\w./-])${escapeRegExp(folder)}(/|(?![\\w.-]))`, "g");
  if (workspace.length <= 1) return (text) => text;
  const [inside, above] = [whole(workspace), whole(dirname(workspace))];
  return (text) => {
    const relative = text.replace(inside, (_, slash) => (slash ? "" : "."));
    return attempt ? relative.replace(above, "..$1") : relative;
  };
}
