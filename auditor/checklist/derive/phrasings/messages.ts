import { SOURCE_FILES } from "../../../../catalog/languages.js";
import { escapeRegExp } from "../../../../util/text.js";
import { each, type Phrasing, type RuleBody, whole } from "../phrases.js";
import { EMOJI } from "../vocabulary.js";

/** Git writes these subjects itself. */
const BY_GIT = "Merge |Revert ";
const CONVENTIONAL_COMMIT = String.raw`^(\w+(\([^)]*\))?!?: \S|${BY_GIT})`;
/**
 * A literal commit prefix, such as `fix:` or `[docs]`. Not a placeholder, such as `PROJ-123` or `<type>:`.
 */
const LITERAL_PREFIX = /^[`"]([a-z]+:|\[[a-z]+\]) ?[`"]$/;
const STANDS_FOR_OTHER_TEXT = /type|scope|component|module|area|ticket/;
const SUBJECT = "(?:the )?commit(?: message)? (?:subject(?: line)?|title|summary line|first line)s?";
const AT_MOST = "(?:under|below|within|to|at most|no (?:more|longer) than) (?<most>\\d{2,3}) char(?:acter)?s";

function limitSubject({ most }: Record<string, string | undefined>): RuleBody {
  return {
    name: "short commit subjects",
    forbid: { commitMessage: `^(?!${BY_GIT}).{${Number(most) + 1}}`, typed: true },
  };
}

/** About emoji, and the form of commit messages. */
export const messagePhrasings: Phrasing[] = [
  {
    pattern: whole(
      "(?:never (?:use|include) (?:any )?|no |use no )emojis?(?: in (?:your |any )?(?:repl(?:y|ies)|responses?|answers?|output))?",
    ),
    rules: () => ({ name: "no emoji", forbid: { reply: EMOJI } }),
  },
  {
    pattern: whole("(?:never (?:use|include) (?:any )?|no )emojis? in commit messages"),
    rules: () => ({ name: "no emoji in commits", forbid: { commitMessage: EMOJI } }),
  },
  {
    pattern: whole(
      "(?:(?:all )?commit(?:s| messages) (?:must|should) )?(?:use|follow) (?:the )?conventional commits?(?: (?:format|style|messages|conventions?|standard|spec\\w*))?(?: for (?:all )?commit(?:s| messages))?",
    ),
    rules: () => ({
      name: "conventional commits",
      only: { commitMessage: CONVENTIONAL_COMMIT, typed: true },
    }),
  },
  {
    pattern: whole(
      "(?:(?:all )?commit messages must (?:start|begin)|(?:start|begin|prefix) (?:all |every )?commit messages?) with (?<list>.+)",
    ),
    rules({ list }) {
      const prefixes = each(list, (item) => LITERAL_PREFIX.exec(item)?.[1]);
      if (!prefixes || prefixes.some((prefix) => STANDS_FOR_OTHER_TEXT.test(prefix))) return undefined;
      return { only: { commitMessage: `^(${prefixes.map(escapeRegExp).join("|")}|${BY_GIT})`, typed: true } };
    },
  },
  { pattern: whole(`(?:keep|limit) ${SUBJECT} ${AT_MOST}`), rules: limitSubject },
  { pattern: whole(`${SUBJECT} (?:must|should) be ${AT_MOST}`), rules: limitSubject },
  {
    pattern: whole(
      "(?:never (?:use|include|add) (?:any )?|no )emojis? in (?:the |source )?code(?: or comments)?",
    ),
    rules: () => ({ name: "no emoji in code", forbid: { added: EMOJI, in: SOURCE_FILES } }),
  },
];
