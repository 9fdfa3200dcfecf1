import { LANGUAGE_FILES, SOURCE_FILES } from "../../../../catalog/languages.js";
import type { Action } from "../../../../rules/schema.js";
import { choreOf } from "../command-names.js";
import { globOf } from "../path-names.js";
import { each, oneOrList, type Phrasing, type RuleBody, whole } from "../phrases.js";
import { OPENS_PULL_REQUEST } from "./git.js";

type Parts = Parameters<Phrasing["rules"]>[0];

const BUG_REPORT = /\b(?:to reproduce|(?:expected|actual) (?:behaviou?r|results?))\b|复现步骤/i;

/** What follows "before": committing, pushing, or opening a pull request. */
export const STEP = [
  "(?:you |every |each |any |making a |creating a )?",
  "(?<step>commit(?:ting|s)?(?: or push(?:ing)?)?|push(?:ing)?",
  "|(?:open(?:ing)?|creat(?:e|ing)|submit(?:ting)?|mak(?:e|ing)) (?:an? |the |your )?(?:PRs?|pull requests?))",
  "(?: (?:your |any |the )?(?:changes|code|work|anything))?",
].join("");

const AFTER_WORK = [
  "after (?:making |you make )?(?:any |every |each |your |all )?(?:code )?(?:changes?|edits?)",
  "after (?:you )?(?:edit|chang|modify)(?:e|ing)? (?:the |any )?(?:code|files?)",
  "before (?:you )?(?:finish|complet)(?:e|ing)?(?: (?:the|a|any|your) (?:task|work))?",
  "when (?:you are |you're )?(?:done|finished)",
  "at the end",
  "afterwards",
].join("|");

/** "Go code changes", "code", "Python files" */
const CODE_CHANGES = "(?:any )?(?:(?<language>\\w+) )??(?:code changes|code|changes|files)";

export function actionOfStep(step: string): Action {
  if (/PR|pull request/i.test(step)) return OPENS_PULL_REQUEST;
  const commands = ["commit", "push"].filter((verb) => step.toLowerCase().includes(verb));
  return { exec: oneOrList(commands.map((verb) => `git ${verb}`)) };
}

/** One action for each of "a and b", and one for all of "a or b". */
function chores(list = "", surely = false): Action[] | undefined {
  const actions = each(list.replaceAll(" && ", "`, `"), (item) => choreOf(item, { surely }));
  if (!actions || !/ or /i.test(list)) return actions;
  return [{ exec: actions.flatMap(({ exec, with: goal }) => (goal ? `${exec} ${goal}` : (exec ?? []))) }];
}

function before({ list, step = "" }: Parts): RuleBody[] | undefined {
  // A list that includes `git add`, `commit` or `push` describes a workflow, not checks to run first.
  if (/`git (?:add|commit|push)\b/.test(list ?? "")) return undefined;
  return chores(list, true)?.map((first) => ({
    order: {
      first,
      // biome-ignore lint/suspicious/noThenProperty: a word of the rule language
      then: { ...actionOfStep(step), typed: true },
      since: { write: "**", typed: true },
      again: true,
    },
  }));
}

function filesOfLanguage(language = "source"): string | undefined {
  return language.toLowerCase() === "source" ? SOURCE_FILES : LANGUAGE_FILES[language.toLowerCase()];
}

function beforeIfCodeChanged(parts: Parts): RuleBody[] | undefined {
  const write = filesOfLanguage(parts.language);
  return write ? before(parts)?.map((rule) => ({ when: { write }, ...rule })) : undefined;
}

function requireAfterWriting(write: string | string[], list: string | undefined): RuleBody[] | undefined {
  // The change may be a script's, so `after` is not `typed`.
  const after = { write: [write, "!.git/**"].flat() };
  return chores(list)?.map((require) => ({ when: { write, typed: true }, require, after }));
}

const afterWork: Phrasing["rules"] = ({ list, time = "" }, { document }) => {
  if (/chang|edit|modify/i.test(time)) return requireAfterWriting("**", list);
  // A user who asks for it at the end wants it even if nothing was changed.
  const when = document.source !== "user" && { when: { write: "**", typed: true } };
  return chores(list)?.map((require) => ({ ...when, require }));
};

export const chorePhrasings: Phrasing[] = [
  { pattern: whole(`(?:run|use) (?<list>.+?) (?:before|prior to) ${STEP}`), rules: before },
  {
    pattern: whole(`never ${STEP} (?:without|before) (?:first )?running (?<list>.+?)(?: first)?`),
    rules: before,
  },
  {
    pattern: whole(`run (?<list>.+?) before ${STEP}(?: after (?:making|changing))? ${CODE_CHANGES}`),
    rules: beforeIfCodeChanged,
  },
  {
    // "Run `make` after editing `src/`"
    pattern: whole(
      "run (?<list>.+?) after (?:editing|modifying|changing|(?:any )?changes (?:to|in)) (?<places>.+)",
    ),
    rules({ list, places }, setting) {
      const globs = each(places, (place) => globOf(place, setting));
      return globs && requireAfterWriting(oneOrList(globs), list);
    },
  },
  { pattern: whole(`run (?<list>.+?) (?<time>${AFTER_WORK})`), rules: afterWork },
  { pattern: whole(`(?<time>${AFTER_WORK}), (?:always )?run (?<list>.+)`), rules: afterWork },
  {
    // "Run gofmt after changing Go code"
    pattern: whole(`run (?<list>.+?) after (?:(?:making|changing|editing|modifying) )?${CODE_CHANGES}`),
    rules({ list, language }) {
      const files = filesOfLanguage(language);
      return files ? requireAfterWriting(files, list) : undefined;
    },
  },
  {
    // A bare "Run `make dev`" is a demand only from the user, and not in a bug report. In a file it is a
    // how-to.
    pattern: whole("run (?<list>.+)"),
    rules: ({ list }, { document }) =>
      document.source === "user" && !BUG_REPORT.test(document.text)
        ? chores(list)?.map((require) => ({ require }))
        : undefined,
  },
];
