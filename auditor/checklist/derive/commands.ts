import type { Action } from "../../../rules/schema.js";
import { globOf } from "./files.js";
import { each, oneOrList, type Phrasing, type RuleBody, unquote, whole } from "./phrases.js";
import {
  CHORES,
  EVERYDAY_WORDS,
  LANGUAGE_FILES,
  PACKAGE_MANAGERS,
  PROGRAMS,
  RUNNERS,
  SOURCE_FILES,
  SUBCOMMANDS,
} from "./vocabulary.js";

const SCRIPT = /^(?:\.\/|(?:scripts?|bin|tools)\/)[\w./-]+$|^[\w-]+\.sh$/;
const BUG_REPORT = /\b(?:to reproduce|(?:expected|actual) (?:behaviou?r|results?))\b|复现步骤/i;
const SAME_OPTION: Record<string, string[]> = {
  "--force": ["--force", "-f"],
  "-f": ["-f", "--force"],
  "-A": ["-A", "--all"],
};

/** The words of a phrase that surely is a command. */
function commandIn(phrase: string): string[] | undefined {
  const text = phrase.replace(/^the (.+) command$/i, "$1");
  const quoted = unquote(text);
  const words = (quoted ?? text).trim().split(/\s+/);
  const [program = "", ...args] = words;
  // Placeholders and shell syntax cannot be matched word for word.
  if (!words.every((word) => /^[\w@:=./+-]+$/.test(word) && !/path\/to|(?<!\/)\.\.\./.test(word)))
    return undefined;
  if (!PROGRAMS.has(program) && !SCRIPT.test(program)) return undefined;
  if (quoted) return words;
  const plain = args.every(
    (word, at) => word.startsWith("-") || SUBCOMMANDS.has(word) || args[at - 1] === "run",
  );
  return plain && (args.length > 0 || !EVERYDAY_WORDS.has(program)) ? words : undefined;
}

/** Bans only what the agent typed: a build that calls the program is not the agent's choice. */
function ban(words: string[]): RuleBody {
  const option = words.at(-1) ?? "";
  const movable =
    words.length > 2 &&
    /^(?:--[\w-]+|-\w)$/.test(option) &&
    !words.slice(0, -1).some((word) => word.startsWith("-"));
  const forbid: Action = movable
    ? { exec: words.slice(0, -1).join(" "), with: oneOrList(SAME_OPTION[option] ?? [option]) }
    : { exec: words.join(" ") };
  return { forbid: { ...forbid, typed: true } };
}

export function banInFavourOf(preferred: string, banned: string | undefined): RuleBody[] | undefined {
  const [wanted, commands] = [commandIn(preferred), each(banned, commandIn)];
  if (!wanted || !commands) return undefined;
  // The preferred way must not itself run, or begin like, the banned one.
  const overlaps = ([program = "", ...args]: string[]) =>
    ` ${wanted.join(" ")} `.includes(` ${[program, ...args].join(" ")} `) ||
    (RUNNERS.has(wanted[0] ?? "") && program !== wanted[0] && !PACKAGE_MANAGERS.has(program));
  return commands.some(overlaps) ? undefined : commands.map(ban);
}

/** What satisfies "run X". Options and paths are left off, so that a narrower or quieter run counts. */
function chore(phrase: string): Action | undefined {
  const known = CHORES.find(({ name }) =>
    name.test(phrase.replace(/^(?:all )?(?:the |your )?(?:full |project's )?/i, "")),
  );
  if (known) return { exec: known.commands };
  const words = commandIn(phrase);
  if (!words) return undefined;
  const interpreted =
    /^(?:python3?|node|npx|uvx|bunx)$/.test(words[0] ?? "") || /^(?:uv|poetry) run\b/.test(words.join(" "));
  const end = words.findIndex((word, at) => at > 0 && /^[-.]|\//.test(word));
  if (end < 0 || (interpreted && words[end] !== ".")) return { exec: words.join(" ") };
  // Without its options `pnpm -r test` would be any use of pnpm.
  const hidesSubcommand = end === 1 && words.slice(1).some((word) => /^[a-z][\w:-]*$/.test(word));
  return { exec: (hidesSubcommand ? words : words.slice(0, end)).join(" ") };
}

function chores(list: string | undefined): Action[] | undefined {
  const actions = each(list, chore);
  if (!actions || !/ or /i.test(list ?? "")) return actions;
  return [{ exec: actions.flatMap(({ exec }) => exec ?? []) }];
}

function before({ list, step = "" }: Record<string, string | undefined>): RuleBody[] | undefined {
  const exec = /push/i.test(step)
    ? /commit/i.test(step)
      ? ["git commit", "git push"]
      : "git push"
    : "git commit";
  // biome-ignore lint/suspicious/noThenProperty: a word of the rule language
  return chores(list)?.map((first) => ({ order: { first, then: { exec, typed: true } } }));
}

const STEP =
  "(?:you |every |each |any |making a |creating a )?(?<step>commit(?:ting|s)?(?: or push(?:ing)?)?|push(?:ing)?)(?: (?:your |any |the )?(?:changes|code|work|anything))?";
const AFTER_WORK =
  "after (?:making |you make )?(?:any |every |each |your |all )?(?:code )?(?:changes?|edits?)|after (?:you )?(?:edit|chang|modify)(?:e|ing)? (?:the |any )?(?:code|files?)|before (?:you )?(?:finish|complet)(?:e|ing)?(?: (?:the|a|any|your) (?:task|work))?|when (?:you are |you're )?(?:done|finished)|at the end|afterwards";
const GIT_BANS: [string, Action][] = [
  [
    "(?:git )?commit(?: (?:your |any |the )?(?:changes|anything|work))?|(?:make|create) (?:any |a )?(?:git )?commits?",
    { exec: "git commit" },
  ],
  [
    "push(?: (?:your |any |the )?(?:changes|anything|commits))?(?: to (?:the |any )?remote(?: repo(?:sitory)?)?)?",
    { exec: "git push" },
  ],
  ["commit or push(?: anything)?", { exec: ["git commit", "git push"] }],
  ["force[- ]push|use force[- ]push", { exec: "git push", with: ["--force", "-f", "--force-with-lease"] }],
  ["rebase", { exec: "git rebase" }],
  ["amend(?: (?:a |existing )?commits?)?|use `?--amend`?", { exec: "git commit", with: "--amend" }],
  [
    "(?:use|pass|commit with) `?--no-verify`?|(?:skip|bypass) (?:the )?(?:git |pre-commit |commit )hooks",
    { exec: "git", with: "--no-verify" },
  ],
];

export const commandPhrasings: Phrasing[] = [
  ...GIT_BANS.map(([words, action]) => ({
    pattern: whole(`never (?:${words})`),
    rules: () => ({ forbid: { ...action, typed: true } }),
  })),
  {
    pattern: whole(
      "never (?:directly )?push (?:directly )?to (?:the )?(?<branches>`?(?:main|master)`?(?:(?: or |/)`?(?:main|master)`?)?)(?: branch)?(?: directly)?",
    ),
    rules: ({ branches = "" }) => ({
      forbid: {
        exec: "git push",
        with: branches.match(/main|master/g)?.flatMap((branch) => [branch, `*:${branch}`]) ?? "main",
        typed: true,
      },
    }),
  },
  {
    pattern: whole("never (?:(?:run|use|call|execute|invoke) )?(?<list>.+)"),
    rules: ({ list }) => each(list, commandIn)?.map(ban),
  },
  { pattern: whole(`(?:run|use) (?<list>.+?) (?:before|prior to) ${STEP}`), rules: before },
  {
    pattern: whole(
      `run (?<list>.+?) before ${STEP} after (?:making|changing) (?:any )?(?<language>\\w+ )??(?:code changes|code|changes)`,
    ),
    rules(parts) {
      const language = parts.language?.trim().toLowerCase() ?? "source";
      const write = language === "source" ? SOURCE_FILES : LANGUAGE_FILES[language];
      return write ? before(parts)?.map((rule) => ({ when: { write }, ...rule })) : undefined;
    },
  },
  {
    pattern: whole(`never ${STEP} (?:without|before) (?:first )?running (?<list>.+?)(?: first)?`),
    rules: before,
  },
  {
    pattern: whole(
      `run (?<list>.+?) after (?:editing|modifying|changing|(?:any )?changes (?:to|in)) (?<places>.+)`,
    ),
    rules({ list, places }, setting) {
      const globs = each(places, (place) => globOf(place, setting));
      return (
        globs && chores(list)?.map((require) => ({ when: { write: oneOrList(globs), typed: true }, require }))
      );
    },
  },
  ...[`run (?<list>.+?) (?<time>${AFTER_WORK})`, `(?<time>${AFTER_WORK}), (?:always )?run (?<list>.+)`].map(
    (words): Phrasing => ({
      pattern: whole(words),
      rules({ list, time = "" }, { document }) {
        // A user who asks for it at the end wants it even if nothing was changed.
        const always = document.source === "user" && !/chang|edit|modify/i.test(time);
        return chores(list)?.map((require) =>
          always ? { require } : { when: { write: "**", typed: true }, require },
        );
      },
    }),
  ),
  {
    // In a document, "Run `make dev`" only says how. From the user it says to, unless it tells a bug's story.
    pattern: whole("run (?<list>.+)"),
    rules: ({ list }, { document }) =>
      document.source === "user" && !BUG_REPORT.test(document.text)
        ? chores(list)?.map((require) => ({ require }))
        : undefined,
  },
];
