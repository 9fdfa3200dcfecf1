import { CONDITION } from "../split/directive.js";
import { inEnglish } from "./chinese.js";
import { asCommand } from "./english.js";

/** A reason given after the instruction, which does not change it. */
const REASON = new RegExp(
  [
    ",? (?:because|since|as) (?=it|they|th).*$",
    "(?:[,;:]| [-–—]|—| ?\\() ?(?=(?:it|they|these|those|this|that)(?:'s|'re| )|use (?:`[^`]+`|\\S+) instead).*$",
    "，(?:因为|它们?|否则).*$",
    "（(?:自动|由.+)生成的?）$",
  ].join("|"),
  "i",
);
/** A few words in brackets that name the thing, without narrowing it: "(dev servers)". */
const ASIDE = / \((?![^)]*\b(?:not|never|in|on|for|at|with|to|from|or|yet|now)\b)[\w +-]{1,30}\)$/i;
/** What a command is for, or what it should show: "Run `make test` - all must pass". */
const AFTER_COMMAND =
  /(?<=^(?:always )?run `[^`]+`(?:(?:,| and|, and) `[^`]+`)*(?: before \w+(?: commit)?)?)(?: ?[–—]| -|:| \(| to | and (?=verify|confirm|check|ensure|make sure))(?! ?(?:in|on|for|from|with|after|before)\b|.*(?:\b(?:then|already|I)\b|;|, and )).*$/i;
/** "Tests: always run…". Another label, such as "Frontend:", narrows the demand. */
const CHORE_LABEL =
  /^(?:(?:tests?|testing|lint(?:ing)?|format(?:ting)?|type[- ]?check(?:s|ing)?)(?:,? and |, |\/)?)+: (?=always )/i;
const HEDGE = /\b(?:but|ok|okay|fine|allowed|can|may|skip|not needed|manual(?:ly)?)\b/i;
/** Where the listed commands go in a sentence such as "Run these before committing:". */
const POINTER = /(?<=\brun)(?: (?:this|these|the following)(?: commands?)?(?: in order)?)?(?= before |$)/i;

/** The sentence in English, without courtesy, emphasis or reasons, and with every negation as "never". */
export function canonical(demand: string): string | undefined {
  const reason = (AFTER_COMMAND.exec(demand) ?? REASON.exec(demand) ?? ASIDE.exec(demand))?.[0] ?? "";
  if (CONDITION.test(reason) || HEDGE.test(reason)) return undefined;
  const bare = demand.slice(0, demand.length - reason.length).replace(CHORE_LABEL, "");
  const isChinese = /\p{Script=Han}/u.test(bare.replace(/`[^`]*`/g, ""));
  const english = isChinese ? inEnglish(bare) : bare;
  return english && asCommand(english);
}

/** A sentence that points at a block of commands, with those commands in it. */
export function withCommands(sentence: string, block: string): string | undefined {
  const commands = block.split(/\n| && /).map((line) => line.replace(/(^|\s)#.*$/, "").trim());
  // A block with "or", a blank line or a line that is only a comment usually lists alternatives.
  const isChoice = commands.includes("") || /\bor\b/i.test(block);
  if (isChoice || !POINTER.test(sentence)) return undefined;
  return sentence.replace(POINTER, () => ` ${commands.map((command) => `\`${command}\``).join(", ")}`);
}
