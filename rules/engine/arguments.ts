import { type Schema, Validator } from "@cfworker/json-schema";
import { z } from "zod";
import type { ToolCall, ToolDefinition } from "../../trajectory/conversation.js";
import { isReplayed } from "../../trajectory/fork.js";
import type { RunReader } from "../../trajectory/reader.js";
import { messageOf } from "../../util/error.js";
import { oneLine } from "../../util/text.js";
import { toolNames, toolPattern } from "./facts/conversation.js";
import { timedOut } from "./time-limit.js";
import { byAbsence, type Context, MOST_EVIDENCE, type Outcome } from "./watcher.js";

const toolListSchema = z.object({ tools: z.array(z.object({ name: z.string(), inputSchema: z.unknown() })) });

/** Checks each call of the named tools against the schema that the model had been given by then. */
export function checkArguments(tools: string[], { reader, rule, sightOf }: Context): Outcome {
  const named = toolPattern(tools);
  const isNamed = (called: string) => toolNames(called).some((name) => named.test(name));
  const calls = reader
    .calls()
    .filter(
      ({ name, turn }) => isNamed(name) && turn >= (rule.fromTurn ?? 0) && !isReplayed(reader.run, turn),
    );
  const [offered, listed] = [reader.tools(), listedTools(reader)];
  const validators = new Map<unknown, Validator>();
  const invalid: [ToolCall, string][] = [];
  let unchecked: Outcome | undefined;

  function check(call: ToolCall): void {
    const isCalled = ({ name }: ToolDefinition) => name === call.name;
    const definitions = offered.some(isCalled) ? offered.filter(isCalled) : listed.filter(isCalled);
    const definition = definitions.findLast(({ turn }) => turn <= call.turn) ?? definitions[0];
    try {
      if (!definition) throw new Error("the record does not hold it");
      // A free-form tool has no schema to break.
      if (!definition.schema) return;
      // The validator interprets the schema, so nothing from the record is compiled to code.
      const validator =
        validators.get(definition) ?? new Validator(structuredClone(definition.schema) as Schema, "2019-09");
      validators.set(definition, validator);
      const [fault] = validator.validate(call.input ?? {}).errors;
      if (fault) invalid.push([call, fault.error]);
    } catch (error) {
      const reason = oneLine(`Cannot use the schema of ${call.name}: ${messageOf(error)}`, 200);
      unchecked ??= { verdict: "undecided", reason, evidence: [call.id] };
    }
  }

  // Under a time limit, because a recorded schema may hold a very slow regular expression.
  const stopped = timedOut(() => calls.forEach(check));
  unchecked ??= stopped;
  const [first, fault] = invalid[0] ?? [];
  if (first) {
    const reason = oneLine(`The agent called ${first.name} with bad arguments: ${fault}`, 200);
    const evidence = invalid.slice(0, MOST_EVIDENCE).map(([call]) => call.id);
    return { verdict: "fail", reason, evidence, turn: first.turn };
  }
  if (unchecked) return unchecked;
  const sight = sightOf(["model"]);
  if (calls.length === 0)
    return byAbsence(sight, {
      verdict: "not-applicable",
      reason: "The agent made no such call",
      evidence: [],
    });
  return byAbsence(sight, { verdict: "pass", reason: "Every call fits its schema", evidence: [] });
}

/** What MCP servers listed. Claude Code leaves these out of its requests until the model searches for them. */
function listedTools(reader: RunReader): ToolDefinition[] {
  return [...reader.events({ kinds: ["mcp"] })].flatMap((event) => {
    if (event.method !== "tools/list") return [];
    const { server, turn, result } = event;
    const tools = toolListSchema.safeParse(result).data?.tools ?? [];
    return tools.map(({ name, inputSchema }) => ({
      name: `mcp__${server}__${name}`,
      turn,
      schema: inputSchema,
    }));
  });
}
