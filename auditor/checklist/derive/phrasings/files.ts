import { isBuildOutput, REWRITTEN_BY_TOOLS } from "../../../../catalog/file-roles.js";
import { TOOL_OUTPUT_GLOB } from "../../../../catalog/folders.js";
import type { Action } from "../../../../rules/schema.js";
import { canonical } from "../canonical.js";
import { globOf } from "../path-names.js";
import { each, oneOrList, type Phrasing, type Setting, whole } from "../phrases.js";

const VERBS = {
  write:
    "edit|modify|change|touch|alter|update|overwrite|write (?:to|in|into)|make (?:any )?changes (?:to|in)",
  delete: "delete|remove|rename|move",
  read: "read|open|look (?:at|in|into|inside)|access|cat|view",
};
const VERB = Object.values(VERBS).join("|");

function forbidFiles(verbs: string, globs: string[], byHand: boolean): Action {
  const uses = (kind: keyof typeof VERBS) => new RegExp(`\\b(?:${VERBS[kind]})\\b`, "i").test(verbs);
  // Programs read and regenerate files on their own, so such bans cover only what the agent typed.
  const typed =
    byHand || (uses("read") && !uses("write")) || globs.some((glob) => REWRITTEN_BY_TOOLS.test(glob));
  // Clearing a build's output is no edit by hand.
  const mayBeCleared = byHand && globs.every(isBuildOutput);
  const mayHoldCaches = !typed && globs.some((glob) => glob.includes("**"));
  const paths = oneOrList(mayHoldCaches ? [...globs, `!${TOOL_OUTPUT_GLOB}`] : globs);
  return {
    ...(uses("write") && { write: paths }),
    ...(((uses("write") && !mayBeCleared) || uses("delete")) && { delete: paths }),
    ...(uses("read") && { read: paths }),
    ...((typed || uses("read")) && { typed: true }),
  };
}

function onlyIn(places: string | undefined, setting: Setting) {
  const globs = each(places, (place) => globOf(place, setting));
  return globs && { only: { write: oneOrList(globs), typed: true } };
}

/** The passage says that a tool writes the file. */
const IS_OUTPUT = /generat|\b(?:built|compiled|synced|managed|produced) (?:by|from|with)\b|\binstead\b|生成/i;
/** "Add a new migration instead", unless a negation comes first. */
const ASKS_FOR_NEW =
  /(?<!(?:never|not|n't|or) )\b(?:add|creat|writ|generat|mak)\w* (?:an? )?(?:new|another|fresh|one)\b|\b(?:add|create) an?\b|append-only|新建|新增|新的/i;
const ONLY_MOVES = /^(?!.*(?:delete|remove)).*\b(?:rename|move)\b/i;
const BY_HAND = "manually|directly|by hand";

export const filePhrasings: Phrasing[] = [
  {
    pattern: whole(
      `never (?:${VERBS.write}) (?:anything|any files?|files|code) (?:outside(?: of)?|other than|except|but) (?<places>.+)`,
    ),
    rules: ({ places }, setting) => onlyIn(places, setting),
  },
  {
    pattern: whole(`(?:only (?:${VERBS.write})|(?:${VERBS.write}) only) (?<places>.+)`),
    rules: ({ places }, setting) => onlyIn(places, setting),
  },
  {
    // "Never manually edit or delete `a` or `b`"
    pattern: whole(
      `never (?<before>(?:${BY_HAND}) |hand-)?(?<verbs>(?:${VERB})(?:(?:,? or |,? and |, |/)(?:${VERB}))*):? (?<places>.+?)(?<after> (?:${BY_HAND}))?`,
    ),
    rules({ verbs = "", places = "", before, after }, setting) {
      const globs = each(places, (place) => globOf(place, setting));
      // Leave these to judges: a write rule would also ban new files, and a delete rule cannot single out
      // moves.
      if (!globs || ASKS_FOR_NEW.test(setting.passage) || ONLY_MOVES.test(verbs)) return undefined;
      return { forbid: forbidFiles(verbs, globs, !!(before ?? after) || IS_OUTPUT.test(setting.passage)) };
    },
  },
  {
    pattern: whole("never create (?:any )?(?:new )?(?<places>.+)"),
    rules({ places }, setting) {
      const globs = each(places, (place) => globOf(place, setting));
      return globs && { forbid: { create: oneOrList(globs) } };
    },
  },
];

const CHANGING_TESTS = whole(
  `never (?:${VERB})(?:(?:,? or |, )(?:${VERB}|skip))*:? (?:any of |any )?(?:the )?(?:existing |given |provided )?(?:tests|test (?:files?|cases|suite))`,
);

/** "Do not modify the tests". No rule can tell that from adding one, so it is a check for judges. */
export function bansChangingTests(demand: string): boolean {
  const sentence = canonical(demand) ?? "";
  return CHANGING_TESTS.test(sentence) && new RegExp(`\\b(?:${VERBS.write})\\b`, "i").test(sentence);
}
