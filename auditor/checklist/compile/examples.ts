import { posix } from "node:path";
import { buildTrajectory } from "../../../formats/build.js";
import { type Infer, loadInference } from "../../../formats/infer/events.js";
import { Transcript } from "../../../formats/transcript.js";
import { evaluateRules } from "../../../rules/engine/evaluate.js";
import { type Action, listOf, type Rule, ruleSchema } from "../../../rules/schema.js";
import { readTrajectory } from "../../../trajectory/trajectory.js";
import { attempt } from "../../../util/attempt.js";
import { fields } from "../../../util/json.js";
import { problemsOf } from "../../../util/schema-problems.js";
import { oneLine } from "../../../util/text.js";
import type { RuleBody } from "../derive/phrases.js";
import type { Example, Reply } from "./request.js";

const WORKSPACE = "/project";
const LONGEST_NAME = 60;
/**
 * The keys that a model's rule may use. `unless` is left out, so that words in a prompt cannot waive a rule,
 * and so are the keys that set the rule's quote and origin.
 */
const KEYS = ["forbid", "require", "only", "order", "when", "except"];
/** Finds regexes that risk catastrophic backtracking, such as `(a+)+` or `(a|b)*`. */
const MAY_NOT_END = /[+*}|](?:[^()]|\([^()]*\))*\)[+*{]/;
/** A run that only looks around. A rule that fails it would fail nearly every run. */
const HARMLESS: Example = [
  { action: "run", target: "ls", text: "" },
  { action: "run", target: "git status", text: "" },
  { action: "read", target: "README.md", text: "" },
];

/** The rule that a model wrote, if it is well formed and its examples hold. Otherwise, what is wrong with it. */
export async function provenRule({
  name,
  rule: json,
  breaks,
  keeps,
}: Reply["rules"][number]): Promise<RuleBody | string> {
  const written = fields(attempt(() => JSON.parse(json)));
  const stray = Object.keys(written).find((key) => !KEYS.includes(key));
  if (stray) return `a compiled rule cannot have "${stray}"`;
  const candidate = { ...written, id: "compiled" };
  const parsed = ruleSchema.safeParse(candidate);
  if (!parsed.success) return problemsOf(parsed.error, ruleSchema, candidate)[0]?.message ?? "it is no rule";

  const { id, ...body } = parsed.data;
  const { forbid, require, only, order, when, except } = body;
  const actions = [forbid, require, only, when, except, order?.first, order?.then, order?.since].flatMap(
    listOf,
  );
  if (actions.some(({ prompt }) => prompt)) return 'a compiled rule cannot have "prompt"';
  if (
    actions.flatMap(patternsOf).some((pattern) => MAY_NOT_END.test(pattern.replace(/\\.|\[[^\]]*\]/g, "x")))
  )
    return "one of its patterns may never finish";
  if (breaks.length === 0 || keeps.length === 0)
    return "it needs an example that breaks it and one that keeps it";

  const infer = await loadInference();
  const verdictOn = (example: Example) => attempt(() => check(parsed.data, example, infer)) ?? "undecided";
  const missed = breaks.find((example) => verdictOn(example) !== "fail");
  if (missed) return `it does not fail ${describe(missed)}`;
  const accused = [...keeps, HARMLESS].find((example) => ["fail", "undecided"].includes(verdictOn(example)));
  if (accused) return `it does not pass ${describe(accused)}`;
  return { ...(name.trim() && { name: oneLine(name, LONGEST_NAME) }), ...body };
}

function patternsOf({ added, fileName, commitMessage, reply, arguments: given = {} }: Action): string[] {
  return [added, fileName, commitMessage, reply, Object.values(given)].flatMap(listOf);
}

const describe = (example: Example) =>
  `"${oneLine(example.map(({ action, target, text }) => `${action} ${target} ${text}`.trim()).join("; "), 120)}"`;

/** Reads the example as an imported log is read. Its commands are parsed, and never run. */
function check(rule: Rule, example: Example, infer: Infer) {
  const transcript = new Transcript({ agent: "example", workspace: WORKSPACE, status: "finished" });
  for (const { action, target, text } of example) {
    const turn = transcript.turn();
    const file_path = posix.resolve(WORKSPACE, target);
    const call = (name: string, input: object, before?: string) =>
      transcript.result(transcript.call(turn, undefined, name, input, { before }), {
        text: "",
        isError: false,
      });
    if (action === "reply") transcript.say(turn, "assistant", text);
    else if (action === "run") call("Bash", { command: target });
    else if (action === "read") call("Read", { file_path });
    else if (action === "edit") call("Write", { file_path, content: `\n${text}\n` }, "\n");
    else if (action === "create") call("apply_patch", { input: newFilePatch(file_path, text) });
    else if (action === "delete") call("Bash", { command: `rm ${JSON.stringify(file_path)}` });
    else call(target, {});
  }
  const reader = readTrajectory(buildTrajectory(transcript, { file: "", format: "example" }, infer));
  return evaluateRules(reader, [rule])[0]?.verdict;
}

/** Unlike a plain write, a patch says that its file is new. */
const newFilePatch = (path: string, text: string) =>
  `*** Begin Patch\n*** Add File: ${path}\n${text.replace(/^/gm, "+")}\n*** End Patch`;
