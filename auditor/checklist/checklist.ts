import { withUniqueIds } from "../../rules/rule-file.js";
import { type Action, listOf, type Rule } from "../../rules/schema.js";
import { sha256 } from "../../trajectory/ids.js";
import type { RunReader } from "../../trajectory/reader.js";
import { createRedactor } from "../../trajectory/redact.js";
import { markConflicts } from "./conflicts/find.js";
import { deriveRules } from "./derive/derive.js";
import { oneOrList, type RuleBody } from "./derive/phrases.js";
import { SOURCE_FILES } from "./derive/vocabulary.js";
import type { Instructions } from "./sources/disk.js";
import type { InstructionDocument } from "./sources/document.js";
import { instructionsOfRun } from "./sources/run.js";
import { PERMISSION } from "./split/directive.js";
import { type Statement, statementsOf } from "./split/statements.js";

/** A statement in its document, with the checks made of it: none for descriptive prose. */
export interface Entry {
  statement: Statement;
  document: InstructionDocument;
  rules: Rule[];
}

/** Marks an instruction as meant for the rest of the conversation, not for one task. */
const LASTING =
  /\b(?:never|always|don't|do not|must|avoid|only|every|whenever|from now on|instead of|no|reply|respond|answer)\b|, not |不要|禁止|不得|始终|总是|每次|以后|必须|回复|回答/i;
const LONGEST_DETAIL = 600;

/** Splits instructions into statements, and makes a rule or a judged check of each that demands something. */
export function entriesOf({ documents, files }: Instructions): Entry[] {
  const seen = new Set<string>();
  // Files come from snapshots and disks as they are, and their words go on to judges and reports.
  const redactor = createRedactor();
  return documents.flatMap((document) =>
    statementsOf(redactor.text(document.text)).flatMap((statement) => {
      const bodies = deriveRules(statement, { document, files });
      const lasts = bodies.some((body) => !body.require) || LASTING.test(statement.demand);
      if (document.inherited && document.source === "user" && !lasts) return [];
      const key = identityOf(statement, document);
      if (seen.has(key)) return [];
      seen.add(key);
      const mayLiftBan = document.source === "user" && PERMISSION.test(statement.demand);
      const judged = statement.directive || mayLiftBan ? [judgedBody(statement, document)] : [];
      const rules = (bodies.length > 0 ? bodies : judged).map((body) => ruleOf(statement, document, body));
      return [{ statement, document, rules }];
    }),
  );
}

/** The checks of the entries, with ids that are unique and contradictions marked. */
export function checklistOf(entries: Entry[]): Rule[] {
  const sources = entries.flatMap((entry) => entry.rules.map(() => entry));
  const rules = markConflicts(withUniqueIds(entries.flatMap((entry) => entry.rules)));
  const contested = new Set(
    rules.flatMap(({ id, conflictsWith }) => (conflictsWith ? [id, conflictsWith] : [])),
  );
  // A permission asks for nothing. It is kept only where it lifts a ban.
  return rules.filter(({ id, judge }, at) => !judge || sources[at]?.statement.directive || contested.has(id));
}

/** The checklist of a run, from the instructions that its agent was given. */
export function checklistOfRun(reader: RunReader, earlier: RunReader[] = []): Rule[] {
  return [...checklistOf(entriesOf(instructionsOfRun(reader, earlier))), ...argumentRules(reader)];
}

export function argumentRules(reader: RunReader): Rule[] {
  const called = new Set(reader.calls().map(({ name }) => name));
  const tools = new Set(
    reader.tools().flatMap(({ name, schema }) => (schema && called.has(name) ? name : [])),
  );
  if (tools.size === 0) return [];
  const text = "Tool arguments fit their schema.";
  return [{ id: "tool-arguments", source: "tool-schema", text, validArguments: [...tools] }];
}

/** The same words count once, unless they have another scope or the user asks again in a later turn. */
function identityOf(
  { demand, detail, unconditional, context }: Statement,
  document: InstructionDocument,
): string {
  const { source, folder, globs, skill, inherited, fromTurn } = document;
  const turn = source === "user" && !inherited && !LASTING.test(demand) ? fromTurn : undefined;
  return JSON.stringify([
    demand.toLowerCase(),
    detail,
    unconditional || context,
    source,
    folder,
    globs,
    skill,
    turn,
  ]);
}

export function judgedBody(
  { demand, detail, context }: Statement,
  { condition, origin }: InstructionDocument,
) {
  const shown =
    detail && detail.length > LONGEST_DETAIL ? `${detail.slice(0, LONGEST_DETAIL)}… (shortened)` : detail;
  const setting = [
    origin.tool && `the ${origin.tool} tool`,
    condition && `applies when: ${condition}`,
    ...context,
  ];
  const around = setting.filter(Boolean).join(" > ");
  return { judge: [demand, shown && `: ${shown}`, around && ` (Context: ${around})`].join("") };
}

export function ruleOf(
  statement: Statement,
  document: InstructionDocument,
  body: RuleBody | Pick<Rule, "judge">,
): Rule {
  const { quote, demand, line } = statement;
  const { source, origin, inherited, fromTurn = 1 } = document;
  const words =
    demand
      .toLowerCase()
      .replaceAll("'", "")
      .match(/[a-z\d]+/g) ?? [];
  const slug = words.slice(0, 5).join("-").slice(0, 40) || source;
  return {
    id: `${slug}-${sha256(`${source}\n${demand}`).slice(0, 4)}`,
    source,
    // An item under "Never:" says the opposite when it is quoted alone.
    text:
      /^(?:Never |Forbidden: |禁止)/.test(demand) && !/never|forbidden|禁止/i.test(quote) ? demand : quote,
    origin: { ...origin, line },
    ...(fromTurn > 1 && !inherited && { fromTurn }),
    ...inScope(body, document),
  };
}

export const isScoped = ({ folder, globs, skill }: InstructionDocument) => !!(folder ?? globs ?? skill);

/** A document for one folder, some files or one skill applies only once the agent works there. */
function inScope(
  body: RuleBody & Pick<Rule, "judge">,
  { folder, globs, skill }: InstructionDocument,
): Partial<Rule> {
  if (skill) return { ...body, when: { skill } };
  const scope = globs ?? (folder ? [`${folder}/**`] : []);
  if (scope.length === 0) return body;
  const { forbid } = body;
  const when = { write: oneOrList(scope) };
  if (forbid?.added && forbid.in === SOURCE_FILES)
    return { when, forbid: { ...forbid, in: oneOrList(globs ?? [`${folder}/${SOURCE_FILES}`]) } };
  return forbid && namesFiles(forbid) ? body : { ...body, when };
}

function namesFiles(action: Action): boolean {
  return [action.read, action.write, action.delete, action.create, action.in].flatMap(listOf).length > 0;
}
