import { mentions } from "../../../rules/match/text.js";
import { listOf } from "../../../rules/schema.js";
import type { InstructionDocument } from "../sources/document.js";
import type { Statement } from "../split/statements.js";
import { canonical, withCommands } from "./canonical.js";
import type { RuleBody, Setting } from "./phrases.js";
import { chorePhrasings } from "./phrasings/chores.js";
import { filePhrasings } from "./phrasings/files.js";
import { gitPhrasings } from "./phrasings/git.js";
import { messagePhrasings } from "./phrasings/messages.js";
import { spanReadings } from "./spans.js";

/** The first that gives a rule wins. */
const PHRASINGS = [
  ...filePhrasings,
  ...gitPhrasings,
  ...chorePhrasings,
  ...spanReadings,
  ...messagePhrasings,
];
const RUNNER_PREFIXES = ["uv run", "poetry run", "pipenv run", "pdm run", "exec", "npx", "uvx", "bunx", "-m"];
/** Words that may narrow both bans in "never commit or push to main". */
const SHARED_ENDING = /\b(?:in|into|to|on|from|under|inside|with|by|directly|manually)\b/i;

/** The rules that say exactly what a statement says. None if there is any doubt: a judge takes it then. */
export function deriveRules(statement: Statement, setting: Setting): RuleBody[] {
  const { demand, detail, showsCode, unconditional, inPlan } = statement;
  if (!unconditional || setting.document.condition) return [];
  // Read "avoid X" as a ban only where X is code. For a command, "avoid" still allows it as a last resort.
  const bare = canonical(demand.replace(/^avoid (?:(?:add|us|introduc)ing )?/i, "never add "));
  // A code block below a ban is only an example, so the sentence is read without it.
  const standsAlone = !detail || (showsCode && /^(?:never|use) /i.test(bare ?? ""));
  const sentence = bare && !standsAlone ? withCommands(bare, detail) : bare;
  const rules = sentence ? rulesOfSentence(sentence, setting) : [];
  // A plan's other sentences describe the program that is to be written: "Don't commit if nothing changed".
  if (inPlan && !rules.every(({ require }) => require && !/^git\b/.test(String(require.exec)))) return [];
  return rules.every((rule) => fits(rule, setting.document)) ? rules : [];
}

/** Whether a sentence, taken without its context, parses completely as a ban. */
export function isBan(sentence: string): boolean {
  const bare = canonical(sentence);
  const document = { source: "user" as const, text: "", origin: {} };
  const setting = { document, passage: "", files: { exists: () => false } };
  return !!bare?.startsWith("never ") && rulesOfSentence(bare, setting).some(({ forbid }) => forbid);
}

export function rulesOfSentence(sentence: string, setting: Setting): RuleBody[] {
  for (const { pattern, rules } of PHRASINGS) {
    const match = pattern.exec(sentence);
    const found = listOf(match ? rules(match.groups ?? {}, setting) : undefined);
    if (found.length > 0) return found;
  }
  return twoBans(sentence, setting);
}

/** "Never push or pull", "Never edit `a` or run `b`": each half is complete by itself. */
function twoBans(sentence: string, setting: Setting): RuleBody[] {
  const [, first = "", second = ""] = /^never (\w+|.+?`) or (.+)$/i.exec(sentence) ?? [];
  const sharesObject = !first.endsWith("`") && second.includes(" ");
  if (!first || sharesObject || SHARED_ENDING.test(second)) return [];
  const halves = [first, second].map((half) => rulesOfSentence(`never ${half}`, setting));
  return halves.every((rules) => rules.length > 0) ? halves.flat() : [];
}

function fits({ when, forbid }: RuleBody, { skill, text }: InstructionDocument): boolean {
  // A rule has only one `when`, and a skill's rules need it to say that the skill is in use.
  if (when && skill) return false;
  // "Never run pytest" beside "uv run pytest" bans only the bare command, which a rule cannot tell apart.
  return !listOf(forbid?.exec).some((command) =>
    RUNNER_PREFIXES.some((prefix) => mentions(text, `${prefix} ${command}`)),
  );
}
