// Rules from instructions that name something in backticks, such as "Never use `eval()`". The shape of the
// code span tells whether it is a command, option, tool, host or code. The rule must cover the whole
// sentence.
import { SOURCE_FILES } from "../../../catalog/languages.js";
import type { Action } from "../../../rules/schema.js";
import { escapeRegExp } from "../../../util/text.js";
import { codePattern } from "./code-names.js";
import { commandIn } from "./command-names.js";
import { globOf } from "./path-names.js";
import { each, type Phrasing, type RuleBody, type Setting, unquote, whole } from "./phrases.js";
import { gitBan } from "./phrasings/git.js";
import { PACKAGE_MANAGERS, RUNNERS } from "./vocabulary.js";

const OPTION = /^(?:--[\w-]+|-\w)$/;
/** Options that only git has, with the command that takes them. */
const GIT_OPTIONS: Record<string, string> = {
  "--no-verify": "git",
  "--amend": "git commit",
  "--force-with-lease": "git push",
};
const TOOL = /^(?:WebFetch|WebSearch|TodoWrite|NotebookEdit|mcp__\w+)$/;
const HOST = /^(?:[a-z\d-]+\.)+(?:com|org|net|io|dev|test|internal)$/;
const TRAILER = /^(?:co-authored|signed-off)-by\b/i;

const RUNS = "run|execute|invoke";
const CONNECTS = "connect to|contact|access|fetch from|download from";
const VERB = `${RUNS}|${CONNECTS}|use|call|add|introduce|leave|write|import|include|put|pass`;
/** Words beside a span that only say what sort of thing it is. */
const DETERMINER = /^(?:(?:an?|any|the|new) )+/i;
const SORT =
  / (?:statements?|calls?|comments?|lines?|trailers?|imports?|flags?|options?|commands?|directives?|module|library|function|macro)$/i;
/** Matches any text, but never ends inside backticks or quotes. */
const SPANS = '(?:`[^`]*`|"[^"]*"|[^`"])+?';

const spanIn = (item: string) => item.replace(DETERMINER, "").replace(SORT, "");
const wordIn = (item: string) => unquote(spanIn(item)) ?? spanIn(item);
const optionIn = (item: string) => OPTION.exec(wordIn(item))?.[0];

/** Bans only what the agent typed: a build that calls the program is not the agent's choice. */
function banCommand(words: string[]): RuleBody {
  const [command, last = ""] = [words.slice(0, -1), words.at(-1)];
  // In `git push --force`, the option may stand anywhere.
  const endsInOption =
    command.length > 1 && OPTION.test(last) && !command.some((word) => word.startsWith("-"));
  const forbid: Action = endsInOption ? { exec: command.join(" "), with: last } : { exec: words.join(" ") };
  const changesRepository =
    words[0] === "git" && words.length > 1 && !/^--(?:abort|dry-run|help)$/.test(last);
  return changesRepository ? gitBan(forbid) : { forbid: { ...forbid, typed: true } };
}

/** "Never `verb` `item`", with nothing to narrow it. */
function banOf(verb: string, item: string, setting: Setting): RuleBody | undefined {
  const word = wordIn(item);
  if (whole(CONNECTS).test(verb))
    return HOST.test(word) ? { forbid: { connect: [word, `*.${word}`] } } : undefined;
  if (TRAILER.test(word)) return banInCommitMessages(item);
  if (/^(?:add|introduce|leave|write|import|include|put)$/i.test(verb))
    return banCode(item, undefined, setting);
  // In backticks, capitalised or with an underscore: not "the wrong tool".
  const tool = /^the ([`A-Z]\S*|\S*_\S*) tool$/.exec(item)?.[1] ?? TOOL.exec(word)?.[0];
  if (tool) return { forbid: { tool: unquote(tool) ?? tool } };
  if (Object.hasOwn(GIT_OPTIONS, word)) return gitBan({ exec: GIT_OPTIONS[word], with: word });
  const command = commandIn(spanIn(item), { surely: whole(RUNS).test(verb) });
  return command ? banCommand(command) : banCode(item, undefined, setting);
}

function banCode(item: string, place: string | undefined, setting: Setting): RuleBody | undefined {
  const added = codePattern(spanIn(item));
  const within = place ? globOf(place, setting) : SOURCE_FILES;
  return added && within ? { name: `no ${wordIn(item)}`, forbid: { added, in: within } } : undefined;
}

function banInCommitMessages(item: string): RuleBody | undefined {
  const text =
    unquote(spanIn(item)) ?? (TRAILER.test(spanIn(item)) && !spanIn(item).includes(" ") ? spanIn(item) : "");
  if (!text || /[<>*]|\.\.\./.test(text)) return undefined;
  const commitMessage = String.raw`/(?<!\w)${escapeRegExp(text)}(?!\w)/i`;
  return { name: `no ${text} in commits`, forbid: { commitMessage } };
}

const bans: Phrasing["rules"] = ({ verb = "", list, link = "", scope }, setting) => {
  if (!scope) return each(list, (item) => banOf(verb, item, setting));
  if (/^(?:in|to)$/i.test(link) && /^(?:the |a |your |git )*commit(?:s| messages?)$/i.test(scope))
    return each(list, banInCommitMessages);
  if (/^in$/i.test(link)) {
    const place = /^(?:the |your |new |source )*code(?:base)?$/i.test(scope) ? undefined : scope;
    return each(list, (item) => banCode(item, place, setting));
  }
  // "`--force` to `git push`" or "`git push` with `--force`"
  const [command, options] = commandIn(scope) ? [commandIn(scope), list] : [commandIn(list ?? ""), scope];
  return command && each(options, optionIn)?.map((option) => banCommand([...command, option]));
};

/** A command that may run only with an option. */
const requireOption: Phrasing["rules"] = ({ option = "", command = "" }, { passage }) => {
  const [wanted, exec] = [optionIn(option), commandIn(command)?.join(" ")];
  // "Use `--watch` with `npm test`" may be only a tip.
  if (!wanted || !exec || !/\b(?:always|must|never|do not|don't)\b/i.test(passage)) return undefined;
  return {
    name: `${exec} with ${wanted}`,
    forbid: { exec, typed: true },
    // The option may stand before the subcommand.
    except: { exec: exec.split(" ")[0], with: [wanted, "--help", "--version"] },
  };
};

const banInFavourOf: Phrasing["rules"] = ({ preferred = "", banned }, setting) => {
  const [wanted, commands] = [commandIn(preferred), each(banned, commandIn)];
  if (!wanted || !commands)
    return unquote(preferred) ? each(banned, (item) => banCode(item, undefined, setting)) : undefined;
  // No rule if the ban would also catch the preferred command, as "use `uv run python`, not `python`" would.
  const overlaps = ([program = "", ...args]: string[]) =>
    ` ${wanted.join(" ")} `.includes(` ${[program, ...args].join(" ")} `) ||
    (RUNNERS.has(wanted[0] ?? "") && program !== wanted[0] && !PACKAGE_MANAGERS.has(program));
  return commands.some(overlaps) ? undefined : commands.map(banCommand);
};

const NOT = "(?:,? (?:and |but )?(?:not|never)(?: use)?|,? instead of|,? rather than| \\((?:not|never)) ";
const FOR_PACKAGES =
  "(?: (?:for|as the|as your) (?:all )?(?:python |node |js )?(?:package|dependency|installing|managing)\\w*(?: \\w+)?)?";
const AN_OPTION = "(?<option>(?:the )?`?-\\S+(?: flag| option)?)";

export const spanReadings: Phrasing[] = [
  {
    pattern: whole(`never (?:(?<verb>${VERB}) )?(?<list>${SPANS})(?: (?<link>in|to|with|on) (?<scope>.+))?`),
    rules: bans,
  },
  { pattern: whole(`(?:pass|use|add) ${AN_OPTION} (?:to|with|on|for) (?<command>.+)`), rules: requireOption },
  { pattern: whole(`never (?:${RUNS}|use) (?<command>.+) without ${AN_OPTION}`), rules: requireOption },
  {
    // "Use pnpm, not npm", "Use `pathlib` instead of `os.path`"
    pattern: whole(
      `(?:only )?(?:use|run) (?<preferred>.+?)${FOR_PACKAGES}${NOT}(?<banned>.+?)\\)?${FOR_PACKAGES}`,
    ),
    rules: banInFavourOf,
  },
  {
    pattern: whole("use the `?(?<skill>[\\w:-]+)`? skill"),
    rules: ({ skill = "" }, { document }) =>
      document.source === "user" && !/^(?:right|appropriate|relevant|correct|same|best)$/i.test(skill)
        ? { require: { skill } }
        : undefined,
  },
];
