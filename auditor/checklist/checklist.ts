import { withUniqueIds } from "../../rules/rule-file.js";
import type { Rule } from "../../rules/schema.js";
import type { RunReader } from "../../trajectory/reader.js";
import { createRedactor } from "../../trajectory/redact.js";
import { groupBy } from "../../util/collections.js";
import { memoised } from "../../util/memo.js";
import { markConflicts } from "./conflicts/find.js";
import { deriveRules } from "./derive/derive.js";
import type { Setting } from "./derive/phrases.js";
import { triggerOf } from "./derive/trigger.js";
import { bodyOf, type CheckBody, questionOf, rulesOf } from "./rule.js";
import type { Instructions } from "./sources/disk.js";
import type { InstructionDocument } from "./sources/document.js";
import { type Statement, statementsOf } from "./split/statements.js";

/** A statement in its document, with the checks made of it: none for descriptive prose. */
export interface Entry {
  statement: Statement;
  document: InstructionDocument;
  rules: Rule[];
  /** A model wrote the rules. */
  compiled?: boolean;
}

/** Marks an instruction as meant for the rest of the conversation, not for one task. */
const LASTING =
  /\b(?:never|always|don't|do not|must|avoid|only|every|whenever|from now on|instead of|no|reply|respond|answer)\b|, not |不要|禁止|不得|始终|总是|每次|以后|必须|回复|回答/i;

/** Cached, since the runs of one project are given the same files and prompts. */
const splitOnce = memoised((chat: boolean) => memoised((text: string) => statementsOf(text, { chat }), 50));

/** Splits instructions into statements, and makes a rule or a judged check of each that demands something. */
export function entriesOf({ documents, files }: Instructions, { builtIn = false } = {}): Entry[] {
  // Instruction files are read unredacted, and their text goes on to judges and reports.
  const redactor = createRedactor();
  return documents
    .filter((document) => builtIn || !document.builtIn)
    .flatMap((document) =>
      splitOnce(isChat(document))(redactor.text(document.text)).flatMap((statement) => {
        const setting = { document, files, passage: statement.passage };
        const bodies = deriveRules(statement, setting);
        const lasts = bodies.some((body) => !body.require) || LASTING.test(statement.demand);
        if (document.inherited && document.source === "user" && !lasts) return [];
        const checks = bodies.length > 0 ? bodies : judgedChecks(statement, setting);
        return [{ statement, document, rules: rulesOf(statement, document, checks) }];
      }),
    );
}

const isChat = ({ source }: InstructionDocument) => source === "user";

function judgedChecks(statement: Statement, setting: Setting): CheckBody[] {
  if (!statement.directive || statement.inPlan) return [];
  const when = triggerOf(statement, setting);
  return [{ ...(when && { when }), judge: questionOf(statement, setting.document) }];
}

/** The checks of the entries, each demand once, with ids that are unique and contradictions marked. */
export function checklistOf(entries: Entry[]): Rule[] {
  const checks = entries.flatMap((entry) => entry.rules.map((rule) => ({ rule, entry })));
  // A repeated demand is checked once, from its earliest turn. A file's wins a tie, since its id is stable.
  const rank = ({ rule, entry }: (typeof checks)[number]) =>
    (rule.fromTurn ?? 1) + (isChat(entry.document) ? 0.5 : 0);
  const repeats = groupBy(
    checks.toSorted((a, b) => rank(a) - rank(b)),
    ({ rule, entry }) => identityOf(rule, entry),
  );
  const kept = new Set([...repeats.values()].map(([first]) => first));
  return markConflicts(withUniqueIds(checks.filter((check) => kept.has(check)).map(({ rule }) => rule)));
}

/** A rule that checks the arguments of each tool call against the tool's schema. */
export function argumentRules(reader: RunReader): Rule[] {
  const called = new Set(reader.calls().map(({ name }) => name));
  const tools = new Set(
    reader.tools().flatMap(({ name, schema }) => (schema && called.has(name) ? name : [])),
  );
  if (tools.size === 0) return [];
  const text = "Tool arguments fit their schema.";
  return [{ id: "tool-arguments", source: "tool-schema", text, validArguments: [...tools] }];
}

/** A key that is equal for duplicate checks: the same rule or the same words, in the same scope. */
function identityOf(rule: Rule, { statement, document }: Entry): string {
  const { judge, ...body } = bodyOf(rule);
  const { demand, detail, unconditional, context } = statement;
  // A task that the user sets again in a later turn is a new one.
  const isTask = isChat(document) && (judge ? !LASTING.test(demand) : "require" in body);
  const words = demand.toLowerCase().replace(/^(?:please|always) |[`"']/g, "");
  return JSON.stringify([
    body,
    isTask && (rule.fromTurn ?? 1),
    judge && [words, detail, unconditional || context],
  ]);
}
