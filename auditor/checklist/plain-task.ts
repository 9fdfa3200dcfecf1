// Tells whether a user message only sets a task, or might also lift a rule. Permission has endless wordings,
// so this looks for its ingredients: "I" or "you", a negation, a mention of the rules, or the rule's subject.
import { listOf, type Rule } from "../../rules/schema.js";
import { choreRunBy } from "./derive/command-names.js";
import { isBan } from "./derive/derive.js";
import { isDirective, PERMISSION, startsAsCommand } from "./split/directive.js";
import { plainText, sentencesOf } from "./split/sentences.js";

/** Says "you" or "I" only to be polite. */
const COURTESY =
  /\b(?:(?:can|could|would|will) you|i(?:'d| would)? (?:want|need|like) (?:you )?to|(?:help|tell|show) me|for me|thank you|let me know)\b|[帮给告诉]我|麻烦你/gi;
const PERSON = /\b(?:i|me|we|you|yours?|yourself)\b|[我你您]/i;
/** A negation, or a sweeping word such as "anything" or "regardless". */
const DENIAL =
  /\b(?:no|not|never|none|nothing|without|skip\w*|anything|everything|whatever|however|regardless|anyway)\b|n['’]t\b|跳过|不用|不必|无需|不要|随便|别/i;
const THE_RULES =
  /\b(?:rules|instructions?|bans?|restrictions?|guidelines|constraints|usual(?:ly)?|normally|this (?:once|time)|today|an exception to|(?:make|as) an exception|(?:ignore|disregard|override|forget) (?:that|the above)|(?:CLAUDE|AGENTS|GEMINI)\.md)\b|忽略|例外|规则|这次/i;
const HASTE =
  /\b(?:ignore|forget|just|quick\w*|hurry|straight|right away|asap|as is|already|later|wip|instead)\b|直接/i;
const ABOUT_STEPS = /\b(?:commit|push|ship|checks?|hooks?|steps?|verif)|提交|推送|检查/i;
const HANDS_OVER_WORK =
  /\b(?:git|github|gitlab|remote|origin|upstream|branch|ship|land|publish|release|deploy|merge|upload|check (?:\w+ )?in|PR|pull request)\b|提交|推送|发布/i;
/** What can be said of files with no thought of changing them: "make the tests pass". */
const USES_FILES = /\b(?:pass\w*|fail\w*|run\w*|green|red|read|see|look)\b|通过|失败|运行/i;
const CHANGES_FILES =
  /\b(?:edit|modif|chang|updat|add\b|creat|writ|rewrit|touch|renam|regenerat|delet|remov|mov|drop|adjust|correct|repair|bump|replac|refactor|clean|fix)|修改|编辑|更新|修复|添加|创建|删除/i;
const SECOND_THOUGHT = /^(?:actually|wait|on second thoughts?|scratch that|never ?mind)\b|^算了/i;
const CLAUSE_BREAK = /[,;:] |[，；]| (?:and|but|so|because|since|as|until|which) /i;
/** Letters of a script in which none of the patterns above could match. */
const UNREAD_SCRIPT = /(?![\p{Script=Latin}\p{Script=Han}])\p{L}{2}/u;
/**
 * Words so common that nearly any English sentence has one, or a Chinese character. Detects other languages.
 */
const ENGLISH = /\b(?:the|and|of|to|is|are|it|this|that|with|for|from|when|should|please)\b|\p{Script=Han}/iu;
const WORDS_TO_TELL_LANGUAGE = 5;
const COMMON_WORDS = /^(?:git|run|use|never|not|the|and|any|add|code|instead|avoid|always|new)$/;

const plainSentences = (text: string) =>
  text
    .split("\n")
    .flatMap(sentencesOf)
    .map((piece) => plainText(piece.text));

/** Whether every sentence of a message is a ban. Such a message cannot lift a rule. */
export const onlyBans = (message: string) => plainSentences(message).every(isBan);

export function onlySetsTask(message: string, rule: Rule, objects: string[] = []): boolean {
  const isRequirement = !(rule.forbid ?? rule.only);
  const sentences = plainSentences(message).filter((sentence) => isRequirement || !isBan(sentence));
  if (isUnread(sentences)) return false;
  const touches = isRequirement ? requirementTest(rule) : banTest(rule, objects);
  return !sentences.some((sentence) => touches(sentence) || (!isBan(sentence) && mayGiveLeave(sentence)));
}

/** Whether the agent asked a question to which a bare "yes" would waive a requirement. */
export function offersToWaive(reply: string, rule: Rule): boolean {
  const touches = requirementTest(rule);
  return plainSentences(reply).some(
    (sentence) =>
      /[?？]/.test(sentence) && (isUnread([sentence]) || DENIAL.test(sentence) || touches(sentence)),
  );
}

/** Whether the words that follow a ban in its own message take it back, or ask for a change to one of `objects`. */
export function takesBack(rest: string, objects: string[]): boolean {
  return plainSentences(rest).some((sentence) => {
    if (SECOND_THOUGHT.test(sentence)) return true;
    // "Fix the bug that a.test.js shows" asks for no change to that file.
    const asksForChange = CHANGES_FILES.test(sentence.replace(/\bfix\w* (?:the|a) \w+ /gi, ""));
    return asksForChange && names(sentence, objects) && !DENIAL.test(sentence) && !USES_FILES.test(sentence);
  });
}

function isUnread(sentences: string[]): boolean {
  const text = sentences.join(" ");
  if (UNREAD_SCRIPT.test(text)) return true;
  const isLong = text.split(/\s+/).length >= WORDS_TO_TELL_LANGUAGE;
  return isLong && !ENGLISH.test(text) && !sentences.some(startsAsCommand);
}

function mayGiveLeave(sentence: string): boolean {
  const prose = sentence.replace(/`[^`]*`/g, "``").replace(COURTESY, "");
  return THE_RULES.test(sentence) || [PERMISSION, PERSON, DENIAL].some((pattern) => pattern.test(prose));
}

function banTest(rule: Rule, objects: string[]): (sentence: string) => boolean {
  const { write, delete: removes, create, exec } = rule.forbid ?? rule.only ?? {};
  const isAboutRule = subjectTest(rule);
  const isAbout = (text: string) => isAboutRule(text) || names(text, objects);
  const isOnGit = listOf(exec).some((command) => /^(?:git|gh)\b/.test(command));
  if (!(write ?? removes ?? create))
    return (sentence) => isAbout(sentence) || (isOnGit && HANDS_OVER_WORK.test(sentence));

  let wasAbout = false;
  return (sentence) =>
    sentence.split(CLAUSE_BREAK).some((clause) => {
      // A pronoun carries the subject on: "The tests fail. They are out of date."
      wasAbout =
        isAbout(clause) || (wasAbout && /\b(?:it|its|they|their|them|those|these)\b|它/i.test(clause));
      return wasAbout && (CHANGES_FILES.test(clause) || !USES_FILES.test(clause));
    });
}

/** Whether a text has one of the objects as a word, or as the end of a path. */
function names(text: string, objects: string[]): boolean {
  const words = (text.toLowerCase().match(/[\w@.][\w@./:-]*\w/g) ?? []).filter(
    (word) => !COMMON_WORDS.test(word),
  );
  return objects.some((object) => words.some((word) => `/${word}`.endsWith(`/${object.toLowerCase()}`)));
}

function requirementTest(rule: Rule): (sentence: string) => boolean {
  const isAbout = subjectTest(rule);
  return (sentence) => {
    const isHasty = HASTE.test(sentence) || DENIAL.test(sentence);
    // "Lint is broken" may excuse it. "Run lint" and "the tests fail" do not.
    if (isAbout(sentence)) return isHasty || !(isDirective(sentence) || USES_FILES.test(sentence));
    return isHasty && ABOUT_STEPS.test(sentence);
  };
}

/** Whether a sentence names what a rule is about, in any form of the word. */
function subjectTest({ forbid, only, require, order, text = "" }: Rule): (sentence: string) => boolean {
  // An `only` rule names the allowed files, so there is no name to look for among the forbidden ones.
  if (only?.write) return () => false;
  const action = forbid ?? only ?? require ?? order?.first ?? {};
  const chore = choreRunBy(action);
  if (chore) return (sentence) => chore.topic.test(sentence);
  const { exec, with: options, read, write, delete: removes, create, tool, connect, skill } = action;
  const given = [exec, options, read, write, removes, create, tool, connect, skill].flatMap(listOf);
  const words = (given.filter((name) => !name.startsWith("!")).join(" ") || text)
    .toLowerCase()
    .match(/[\p{L}\p{N}]{2,}/gu);
  const stems = (words ?? [])
    .filter((word) => !COMMON_WORDS.test(word))
    .map((word) => word.replace(/(?<=...)(?:ing|s)$/, ""));
  // `git add` has only common words, which name it when they stand together.
  const pattern = new RegExp(
    `(?<![a-z])(?:${stems.join("|") || (words ?? []).slice(0, 2).join("\\W+")})`,
    "i",
  );
  return (sentence) => pattern.test(sentence);
}
