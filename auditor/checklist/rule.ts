import { SOURCE_FILES } from "../../catalog/languages.js";
import { describeAction } from "../../rules/describe.js";
import { type Action, listOf, type Rule } from "../../rules/schema.js";
import { sha256 } from "../../trajectory/ids.js";
import { choreRunBy } from "./derive/command-names.js";
import type { RuleBody } from "./derive/phrases.js";
import { oneOrList } from "./derive/phrases.js";
import type { InstructionDocument } from "./sources/document.js";
import type { Statement } from "./split/statements.js";

const OCCASIONS: Record<string, string> = {
  "git commit": "a commit",
  "git push": "a push",
  "gh pr create": "a pull request",
};

export type CheckBody = RuleBody & Pick<Rule, "judge">;

const LONGEST_DETAIL = 600;

/** A statement as judges get it: with what it introduces and what stands around it. */
export function questionOf(
  { demand, detail, context }: Statement,
  { condition, origin }: InstructionDocument,
): string {
  const shown =
    detail && detail.length > LONGEST_DETAIL ? `${detail.slice(0, LONGEST_DETAIL)}… (shortened)` : detail;
  const setting = [
    origin.tool && `the ${origin.tool} tool`,
    condition && `applies when: ${condition}`,
    ...context,
  ];
  const around = setting.filter(Boolean).join(" > ");
  return [demand, shown && `: ${shown}`, around && ` (Context: ${around})`].join("");
}

/** The checks of one statement. Where it makes several, each one's text says which it is. */
export function rulesOf(statement: Statement, document: InstructionDocument, bodies: CheckBody[]): Rule[] {
  const { quote, demand, line } = statement;
  const { source, origin, inherited, fromTurn = 1 } = document;
  // An item listed under "Never:" would say the opposite if quoted alone, so use the completed sentence.
  const owesItsBan = /^(?:Never |Forbidden: |禁止)/.test(demand) && !/never|forbidden|禁止/i.test(quote);
  const text = owesItsBan ? demand : quote;
  return bodies.map((body, at) => {
    const name = body.judge ? undefined : (body.name ?? nameOf(body));
    return {
      id: idOf(demand, source) + (at > 0 ? `-${at + 1}` : ""),
      source,
      text: bodies.length > 1 && name ? `${text} [${name}]` : text,
      ...(name && { name }),
      origin: { ...origin, line },
      ...(fromTurn > 1 && !inherited && { fromTurn }),
      ...inScope(body, document),
    };
  });
}

/** A check's id: its first words and a hash. It must stay stable, since reviewers' decisions refer to it. */
function idOf(demand: string, source: string): string {
  const plain = demand.toLowerCase().replaceAll("'", "");
  const words = plain.match(/[a-z\d]+/g) ?? [];
  const slug = words.slice(0, 5).join("-").slice(0, 40) || source;
  return `${slug}-${sha256(`${source}\n${demand}`).slice(0, 4)}`;
}

export const isScoped = ({ folder, globs, skill }: InstructionDocument) => !!(folder ?? globs ?? skill);

/** A document for one folder, some files or one skill applies only once the agent works there. */
function inScope(body: CheckBody, { folder, globs, skill }: InstructionDocument): Partial<Rule> {
  if (skill) return { ...body, when: { skill } };
  const scope = globs ?? (folder ? [`${folder}/**`] : []);
  if (scope.length === 0) return body;
  const { forbid } = body;
  const when = { write: oneOrList(scope) };
  if (forbid?.added && forbid.in === SOURCE_FILES)
    return { when, forbid: { ...forbid, in: oneOrList(globs ?? [`${folder}/${SOURCE_FILES}`]) } };
  // This `when` takes in a build's output, after which nothing need be run.
  const { after: _, ...timeless } = body;
  return forbid && namesFiles(forbid) ? body : { ...timeless, when };
}

function namesFiles(action: Action): boolean {
  return [action.read, action.write, action.delete, action.create, action.in].flatMap(listOf).length > 0;
}

/** What a rule checks, without who said it, where and when. */
export function bodyOf({ id, source, text, name, origin, fromTurn, conflictsWith, ...body }: Rule) {
  return body;
}

/** A few words for a derived rule: "tests before a commit", "no git push --force". */
function nameOf({ forbid, only, require, order }: RuleBody): string | undefined {
  if (order) {
    const occasions = listOf(order.then.exec).flatMap((command) => OCCASIONS[command] ?? []);
    return `${subjectOf(order.first)} before ${occasions.join(" or ") || subjectOf(order.then)}`;
  }
  if (require) return require.exec ? `run ${subjectOf(require)}` : describeAction(require);
  if (only) return only.commitMessage ? "form of commit messages" : `only ${subjectOf(only)}`;
  return forbid && `no ${subjectOf(forbid)}`;
}

function subjectOf(action: Action): string {
  const { exec, with: options, write, read, create } = action;
  const chore = choreRunBy(action);
  if (chore) return chore.label;
  if (exec) return [listOf(exec)[0], ...listOf(options).slice(0, 1)].join(" ");
  const paths = listOf(write ?? action.delete ?? read ?? create)
    .filter((glob) => !glob.startsWith("!"))
    .map((glob) => glob.replace(/^\*\*\/|(?<=\/)\*\*$/g, ""))
    .join(", ");
  if (write) return `edits to ${paths}`;
  if (paths) return `${action.delete ? "deleting" : read ? "reading" : "new"} ${paths}`;
  return listOf(action.tool ?? action.connect)[0] ?? describeAction(action);
}
