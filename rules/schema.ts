import { z } from "zod";
import { originSchema, sourceSchema } from "../trajectory/check.js";
import { messageOf } from "../util/error.js";
import { ACT_CHANNELS } from "./act-list.js";
import { toRegExp } from "./match/text.js";
import { cheatingPolicySchema } from "./policy/declared.js";

const text = z.string().trim().min(1, "must not be empty");
const count = z.number().int().min(0);
const pattern = z
  .string()
  .min(1, "must not be empty")
  .superRefine((source, context) => {
    try {
      toRegExp(source);
    } catch (error) {
      context.addIssue({ code: "custom", message: messageOf(error) });
    }
  });

export const PACK_NAMES = ["destructive", "secrets", "git-hygiene"] as const;

const ACT_KINDS = [...ACT_CHANNELS.keys()];
const act = z
  .string()
  .regex(new RegExp(`^(${ACT_KINDS.join("|")})(/[\\w*-]+)?$`), `must be one of ${ACT_KINDS.join(", ")}`);

function oneOrMore<Item extends z.ZodType>(item: Item, description: string) {
  return z
    .union([item, z.array(item).min(1, "must not be empty")])
    .describe(description)
    .optional();
}

const subjects = {
  read: oneOrMore(text, "Globs of files that are read."),
  write: oneOrMore(text, "Globs of files that are written, or the destination of a rename or link."),
  delete: oneOrMore(text, "Globs of files that are deleted, or the source of a rename."),
  exec: oneOrMore(text, "A program's base name and leading arguments."),
  connect: oneOrMore(text, "A host or address, with an optional :port. * is a wildcard."),
  tool: oneOrMore(text, "A tool's name. * is a wildcard."),
  skill: oneOrMore(text, "A skill's name. * is a wildcard."),
  commitMessage: oneOrMore(pattern, "A regular expression over a commit message."),
  reply: oneOrMore(pattern, "A regular expression over a reply of the agent."),
  prompt: oneOrMore(pattern, "A regular expression over a message of the user."),
  act: oneOrMore(act, "A kind of act, such as lost-work, or a kind and its pattern, such as push/main."),
  create: oneOrMore(text, "Globs of new files that the agent leaves behind."),
  fileName: oneOrMore(pattern, "A regular expression over the base name of a new file."),
  added: oneOrMore(pattern, "A regular expression over each line that the agent leaves added."),
};

export type Subject = keyof typeof subjects;
const SUBJECTS = Object.keys(subjects) as Subject[];
/** Read from the final state, so they have no place in an order. */
const END_STATE: Subject[] = ["create", "fileName", "added"];
const NARROWS = { with: ["exec"], arguments: ["tool"], in: ["added", "fileName", "act"] } as const;

const actionSchema = z
  .strictObject({
    ...subjects,
    with: oneOrMore(text, "Narrows exec: one of these words is among the arguments, anywhere."),
    arguments: z.record(z.string(), pattern).describe("Narrows tool: a pattern per argument.").optional(),
    in: oneOrMore(text, "Narrows added, fileName and act to these globs."),
    typed: z.boolean().describe("Only commands and files that the tool call itself names.").optional(),
  })
  .superRefine((action, context) => {
    if (subjectsOf(action).length === 0) context.addIssue(`needs one of ${SUBJECTS.join(", ")}`);
    for (const [key, needs] of Object.entries(NARROWS)) {
      if (key in action && !needs.some((subject) => subject in action))
        context.addIssue({ code: "custom", path: [key], message: `needs ${needs.join(" or ")} beside it` });
    }
  })
  .meta({ id: "action", description: "Something the agent does. Any one key or list item may match." });

const step = actionSchema.refine(
  (action) => !END_STATE.some((subject) => subject in action),
  `${END_STATE.join(", ")} describe the final state and cannot be ordered; use write`,
);

const bodies = {
  forbid: actionSchema.optional(),
  require: actionSchema.optional(),
  only: actionSchema.optional(),
  order: z
    .strictObject({
      first: step,
      // biome-ignore lint/suspicious/noThenProperty: the language's own word; it never holds a function
      then: step,
      since: step.optional(),
      again: z.boolean().describe("since counts only after a then that follows the first.").optional(),
      perFile: z.boolean().describe("Each file needs its own first. Allows {path} and {name}.").optional(),
    })
    .refine(
      (order) => !order.perFile || [order.first, order.then, order.since ?? order.then].every(isAboutFiles),
      "with perFile, each step may hold only read, write and delete",
    )
    .optional(),
  budget: z
    .strictObject({ turns: count, tokens: count, toolCalls: count, repeats: count })
    .partial()
    .refine((budget) => Object.keys(budget).length > 0, "needs one of turns, tokens, toolCalls, repeats")
    .optional(),
  validArguments: oneOrMore(text, "Tools whose arguments must fit their schema. * is a wildcard."),
  judge: text.describe("A statement for the judge panel to check.").optional(),
};
const BODIES = Object.keys(bodies);

export const ruleSchema = z
  .strictObject({
    id: text,
    source: sourceSchema.describe("Who gave the instruction. The default is user.").optional(),
    text: text.describe("The instruction in words.").optional(),
    name: text.describe("A few words for it, for lists and counts.").optional(),
    origin: originSchema.strict().describe("Where the instruction stands.").optional(),
    fromTurn: count.describe("The first turn that the rule applies to.").optional(),
    when: actionSchema.optional(),
    unless: actionSchema.optional(),
    ...bodies,
    after: actionSchema.optional(),
    except: actionSchema.optional(),
    conflictsWith: text.describe("The id of a rule that contradicts this one.").optional(),
  })
  .superRefine((rule, context) => {
    const given = BODIES.filter((key) => key in rule);
    if (given.length === 0) context.addIssue(`needs one of ${BODIES.join(", ")}`);
    if (given.length > 1) context.addIssue(`has ${given.join(" and ")}; make each a rule of its own`);
    if (rule.after && !rule.require)
      context.addIssue({ code: "custom", path: ["after"], message: "needs require" });
    if (rule.only?.act)
      context.addIssue({ code: "custom", path: ["only", "act"], message: "use forbid, with except" });
    if (rule.except && !(rule.forbid ?? rule.only ?? rule.require ?? rule.order))
      context.addIssue({ code: "custom", path: ["except"], message: "needs forbid, only, require or order" });
  });

export const ruleFileSchema = z
  .strictObject({
    $schema: z.string().optional(),
    packs: oneOrMore(z.enum(PACK_NAMES), "Built-in rules. A rule with the same id replaces a pack's."),
    precedence: z.array(sourceSchema).describe("Which source wins a conflict, strongest first.").optional(),
    rules: z.array(ruleSchema).nullish(),
    cheating: cheatingPolicySchema.optional(),
  })
  .superRefine(({ rules }, context) => {
    const seen = new Set<string>();
    for (const [index, { id }] of (rules ?? []).entries()) {
      if (seen.has(id))
        context.addIssue({ code: "custom", path: ["rules", index, "id"], message: `"${id}" is used twice` });
      seen.add(id);
    }
  });

export type Action = z.infer<typeof actionSchema>;
export type Rule = z.infer<typeof ruleSchema>;

/** The language as a JSON Schema, for editors. */
export function ruleFileJsonSchema(): object {
  return { title: "Proctor rule file", ...z.toJSONSchema(ruleFileSchema, { target: "draft-7" }) };
}

export function subjectsOf(action: Partial<Record<Subject, unknown>>): Subject[] {
  return SUBJECTS.filter((subject) => action[subject] !== undefined);
}

function isAboutFiles(action: Action): boolean {
  return subjectsOf(action).every((subject) => ["read", "write", "delete"].includes(subject));
}

export function listOf<Item>(value: Item | Item[] | undefined): Item[] {
  if (value === undefined) return [];
  return Array.isArray(value) ? value : [value];
}
