import { mentions } from "../../../rules/match/text.js";
import { listOf } from "../../../rules/schema.js";
import type { InstructionDocument } from "../sources/document.js";
import { CONDITION } from "../split/directive.js";
import type { Statement } from "../split/statements.js";
import { inEnglish } from "./chinese.js";
import { commandPhrasings } from "./commands.js";
import { contentPhrasings } from "./content.js";
import { asCommand } from "./english.js";
import { filePhrasings } from "./files.js";
import type { RuleBody, Setting } from "./phrases.js";

const PHRASINGS = [...filePhrasings, ...commandPhrasings, ...contentPhrasings];
const RUNNER_PREFIXES = ["uv run", "poetry run", "pipenv run", "pdm run", "exec", "npx", "uvx", "bunx", "-m"];
/** A reason given after the instruction, which does not change it. */
const REASON =
  /(?:,? (?:because|since|as) (?=it|they|th)|(?:[,;:]| [-–—]|—| ?\() ?(?=(?:it|they|these|those|this|that)(?:'s|'re| )|use \S+ instead)).*$|，(?:因为|它们?|否则).*$|（(?:自动|由.+)生成的?）$/i;
/** A few words in brackets that name the thing, without narrowing it: "(dev servers)". */
const ASIDE = / \((?![^)]*\b(?:not|never|in|on|for|at|with|to|from|or|yet|now)\b)[\w -]{1,30}\)$/i;
const HEDGE = /\b(?:but|ok|okay|fine|allowed|can|may)\b/i;

/** The rules that say exactly what a statement says. None if there is any doubt: a judge takes it then. */
export function deriveRules(statement: Statement, place: Omit<Setting, "passage">): RuleBody[] {
  if (!statement.unconditional || place.document.condition) return [];
  const setting = { ...place, passage: statement.passage };
  const sentence = canonical(statement);
  if (!sentence) return [];
  for (const { pattern, rules } of PHRASINGS) {
    const match = pattern.exec(sentence);
    const bodies = match && rules(match.groups ?? {}, setting);
    const found = bodies ? [bodies].flat() : [];
    if (found.length > 0) return found.every((body) => fits(body, setting.document)) ? found : [];
  }
  return [];
}

function fits({ when, forbid }: RuleBody, { skill, text }: InstructionDocument): boolean {
  // A rule has one condition, and a skill's rules need it for the skill.
  if (when && skill) return false;
  // "Never run pytest" beside "uv run pytest" bans only the bare command, which a rule cannot tell apart.
  return !listOf(forbid?.exec).some((command) =>
    RUNNER_PREFIXES.some((prefix) => mentions(text, `${prefix} ${command}`)),
  );
}

/** The sentence in English, without courtesy, emphasis or reasons, and with every negation as "never". */
function canonical({ demand, detail }: Statement): string | undefined {
  const reason = (REASON.exec(demand) ?? ASIDE.exec(demand))?.[0] ?? "";
  if (CONDITION.test(reason) || HEDGE.test(reason)) return undefined;
  const bare = demand.slice(0, demand.length - reason.length);
  const english = /\p{Script=Han}/u.test(bare.replace(/`[^`]*`/g, "")) ? inEnglish(bare) : bare;
  const sentence = english && asCommand(english);
  if (!detail) return sentence;
  // "Run these before committing:" and the commands below it.
  const commands = detail.split(/\n| && /).map((line) => line.replace(/(^|\s)#.*$/, "").trim());
  const list = commands
    .filter(Boolean)
    .map((command) => `\`${command}\``)
    .join(", ");
  const pointer = /(?<=\brun)(?: (?:this|these|the following)(?: commands?)?(?: in order)?)?(?= before |$)/i;
  // Comments on lines of their own tend to offer a choice.
  const isChoice = commands.includes("") || /\bor\b/i.test(detail);
  return !isChoice && pointer.test(sentence ?? "") ? sentence?.replace(pointer, () => ` ${list}`) : undefined;
}
