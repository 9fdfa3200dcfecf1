import { rewriter } from "./rewrite.js";

const POLITE =
  "^(?:(?:please|also|and|then|finally|always|make sure (?:to|(?:that )?you)|be sure to|remember to|(?:do not|don't) forget to),? |(?:you )?(?:must|have to|need to) (?!not)|you should (?!not))+";
const NEVER =
  "^(?:never(?:,? ever)?|do not(?: ever)?|don't(?: ever)?|(?:you )?(?:must not|mustn't|should not|shouldn't|should never|may not)|you are (?:not (?:allowed|permitted)|forbidden) to|it is (?:strictly )?forbidden to|under no circumstances,? (?:(?:should|may) you )?) ?\\b(?<= )";
const EMPHASIS =
  ",? (?:under any circumstances|at all|for any reason|in any way|ever|in this (?:repo|repository|project|codebase)|please)$";
/** Passive bans, as in "must not be edited". "Should not be" is left out: it often describes a program. */
const MUST_NOT = "(?:must (?:not|never)|should never|mustn't|(?:is|are) not to) be";
const IS_FORBIDDEN = "(?:is|are) (?:strictly )?(?:forbidden|prohibited|banned|not (?:allowed|permitted))";
const THING = "(?:the )?(?:`[^`]+`|\\S+)";
const CODE = "(?:the |your |all )?(?<language>\\w+ )??(?:source )?(?:code|files)";
const TIME = "(?<time>(?:before|after|prior to) .+)";

/** A verb, its participle and its gerund. */
const VERB_FORMS = [
  ["edit", "edited|modified|changed|touched|altered|overwritten", "editing|modifying|changing|touching"],
  ["delete", "deleted|removed", "deleting|removing"],
  ["read", "read|opened", "reading|opening"],
  ["use", "used|run|executed|called", "using|running|executing|calling"],
  ["push", "pushed", "pushing"],
  ["force-push", "force-pushed", "force[- ]pushing"],
] as const;

/**
 * A sentence as a bare command, with every negation as "never". This only rewords: whether the result is clear
 * enough for a rule is for the phrasings to say.
 */
export const asCommand = rewriter([
  [",? (?:under any circumstances|ever),(?= )", ""],
  [POLITE, ""],
  [NEVER, "never "],
  ["^(?:forbidden|banned|prohibited):? (?=`)", "never "],
  [EMPHASIS, ""],

  ...VERB_FORMS.flatMap(([verb, participle, gerund]): [string, string][] => [
    [
      `^(.+?) ${MUST_NOT} (manually )?(?:${participle})( by hand| manually| directly)?$`,
      `never $2${verb} $1$3`,
    ],
    [`^(?:${gerund})( .+)? ${IS_FORBIDDEN}$`, `never ${verb}$1`],
  ]),
  [`^(?:the use of )?(${THING}) ${IS_FORBIDDEN}$`, "never use $1"],
  ["^(.+) (?:is|are) off[- ]limits$|^leave (.+) (?:alone|untouched|unchanged)$", "never edit $1$2"],
  ["^treat (.+) as read-only$", "never edit $1"],
  ["^(?:no|never use) force[- ]push(?:es|ing)?$", "never force-push"],
  ["^no (?:changes|edits) (?:to|in) ", "never edit "],
  // "No X" is a ban only for known code and `sudo`, since "No `make`." may just say that make is missing.
  ["^no (?=`?(?:console\\.|debugger|sudo|@ts-|from \\S+ import |[\\w.]+\\(\\)))", "never use "],
  [`^never (?:use|run) (${THING}),(?: always)? use (${THING})(?: instead)?$`, "use $2, not $1"],
  ["^(?:we|this (?:project|repo|repository)) (?:only )?uses? (?=\\S+,? (?:not|never) )", "use "],

  // An entry in a list of files or scripts: "`dist/`: do not edit".
  [
    `^(${THING})(?::| [-–—]) (?:never|do not|don't) (edit|modify|delete|run|use)(?: this| it)?$`,
    "never $2 $1",
  ],

  ["^you (?:may|can) only ", "only "],
  [
    "^(?:keep|limit|restrict|confine) (?:all )?(?:your )?(?:changes|edits) (?:to|in|inside|within|under) ",
    "only edit ",
  ],

  [`^(.+?) (?:must|should) (?:always )?be run ${TIME}`, "run $1 $<time>"],
  [`^never skip (?:running )?(.+) (?<time>before .+)`, "run $1 $<time>"],
  [
    `^format ${CODE} after (?:any |making |every |each )?(?:changes?|edits?)$`,
    "run formatter after changing $<language>code",
  ],
  [`^format ${CODE} before (committing|pushing)$`, "run formatter before $2 after changing $<language>code"],
  // Narrow this to source files, so that a change to the README does not require the formatter.
  ["^run formatter after changing code$", "run formatter after changing source code"],
  [`^lint(?: (?:the|your) (?:code|changes))? ${TIME}`, "run lint $<time>"],
  [
    "^((?:before|after) [^,:`]*(?:`[^`]+`)?)[,:]? (?:(?:always|you must|please|make sure to|be sure to|remember to) )*run (.+)",
    "run $2 $1",
  ],
]);
