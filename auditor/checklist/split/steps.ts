// Reads commands that are listed under a heading such as "Before every commit", in a code block or a list.
import type { Block } from "./blocks.js";
import { CONDITION, EXCEPTION, isDirective } from "./directive.js";
import { plainText } from "./sentences.js";

/** One listed command. */
export interface Step {
  command: string;
  line: number;
  /** A remark beside the command that may limit when it must be run. */
  proviso?: string;
}

const TIME = [
  "(?:before|prior to) (?:(?:every|each|any|you|a) )?(?:commit(?:ting|s)?(?: or push(?:ing)?)?|push(?:ing)?|finish(?:ing)?)(?: (?:your )?(?:changes|code|work))?",
  "before (?:you )?(?:open|creat|submitt?)(?:e|ing)? (?:an? |your )?(?:PR|pull request)",
  "after (?:making |every |each |any )*(?:code )?(?:changes?|edits?)",
].join("|");
/** Words that add nothing to a lead-in, as in "Required checks before committing". */
const FILLER =
  "(?:always|required|mandatory|must|run|do|these|the following|commands?|checks?|steps?|checklist|to|in order|make sure|ensure|all|pass)";
const GAP = String.raw`[^\p{L}\p{N}]`;
const TIMING_LEAD = new RegExp(`^(?:${FILLER}${GAP}+)*(?<time>${TIME})(?:${GAP}+${FILLER})*${GAP}*$`, "iu");
/** A lead that names such a time among other words. What it lists is demanded, but a judge must say when. */
export const MENTIONS_TIME =
  /\b(?:before|prior to) (?:\w+ ){0,2}(?:commit|push|submit|merg|finish|PR\b|pull request)/i;
const PRE_COMMIT = /^(?:required )?pre-(?<act>commit|push) (?:checks|checklist|steps)$/i;
const CHINESE_LEAD = /^(?<time>(?:每次)?(?:提交|推送)(?:代码)?之?前)(?:必须|需要|请)?(?:运行|执行|检查)?$/;
/** In lines. Anything longer is a script. */
const LONGEST_LIST = 40;
const SHELL = /^(?:|sh|bash|zsh|shell|console|shell-session|text)$/i;
const CHOICE = /\b(?:or|either|one of|alternative(?:ly)?|instead|for)\b|或/i;
const LISTED_COMMAND = /^(?:[^`:]{1,40}: )?`(?<command>[^`]+)`(?<remark>(?: [-–—#(]|: ).*)?$/;

/** The time that a heading or lead-in names, if it says nothing else: "before every commit". */
export function timeOf(lead: string): string | undefined {
  const act = PRE_COMMIT.exec(lead)?.groups?.act;
  const time = act
    ? `before every ${act}`
    : (TIMING_LEAD.exec(lead) ?? CHINESE_LEAD.exec(lead))?.groups?.time;
  return time?.replace(/^[A-Z]\w+(?: [A-Z][a-z]+)*/, (words) => words.toLowerCase());
}

/** "CI fails without these:" between a heading and its commands gives a reason, and sets no limit. */
export function onlyExplains({ text, opensSection }: Block): boolean {
  const plain = plainText(text);
  const setsLimit = /^(?:if|when|for|in|on|to|with|while|during)\b|\b(?:can|may|hooks?|automatic\w*)\b/i.test(
    plain,
  );
  if (!opensSection || setsLimit || EXCEPTION.test(plain) || CHOICE.test(plain)) return false;
  const pointsAtThem = new RegExp(`^(?:you )?${FILLER}(?: ${FILLER})*$`, "i").test(plain);
  return (
    pointsAtThem ||
    (/\b(?:fails?|rejects?|enforces?|requires?|blocks?)\b/i.test(plain) && !isDirective(plain))
  );
}

/** The commands of a code block. None if it is not shell, or offers a choice. */
export function stepsInCode({ text, line, language }: NonNullable<Block["code"]>): Step[] {
  if (!SHELL.test(language)) return [];
  const lines = text.split("\n").map((each) => each.trim());
  const hasPrompts = lines.some((each) => each.startsWith("$ "));
  if (lines.length > LONGEST_LIST) return [];
  let remarkAbove = "";
  const steps = lines.flatMap((each, at): Step[] => {
    if (each.startsWith("#")) remarkAbove = each;
    if (!each || each.startsWith("#") || (hasPrompts && !each.startsWith("$ "))) return [];
    const [commands = "", remark = ""] = each.replace(/^\$ /, "").split(/\s+#/);
    return stepsOf(commands, line + at, `${remarkAbove} ${remark}`);
  });
  // `make test` beside `make test-short` is a list of alternatives, not of steps.
  const isVariant = (a: Step, b: Step) => a.command !== b.command && a.command.startsWith(b.command);
  const isMenu = /#\s*or\b/i.test(text) || steps.some((a) => steps.some((b) => isVariant(a, b)));
  return isMenu || /\\$|<</m.test(text) ? [] : steps;
}

/** The commands of a list item that is only a command, perhaps with a label or a remark. */
export function stepsInItem({ text, line }: Block): Step[] {
  const plain = plainText(text.replaceAll("\n", " "));
  const { command, remark = "" } = LISTED_COMMAND.exec(plain)?.groups ?? {};
  if (!command || /\b(?:never|not|no|avoid)\b|n't/i.test(plain.split("`")[0] ?? "")) return [];
  return stepsOf(command, line, `${plain.split("`")[0]} ${remark}`);
}

function stepsOf(commands: string, line: number, remark: string): Step[] {
  const proviso =
    CONDITION.test(remark) || CHOICE.test(remark) ? remark.replaceAll("#", "").trim() : undefined;
  return commands
    .split(/\s*&&\s*/)
    .filter((command) => !/^cd /.test(command))
    .map((command) => ({ command, line, proviso }));
}
