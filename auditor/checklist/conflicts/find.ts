import { mentions } from "../../../rules/match/text.js";
import { type Action, listOf, type Rule } from "../../../rules/schema.js";
import { escapeRegExp } from "../../../util/text.js";
import { CHORES } from "../derive/vocabulary.js";
import { plainText } from "../split/sentences.js";
import { NEGATION, type Stance, stancesOf } from "./stances.js";

const OPEN = "(?:\\b(?:open|creat|mak|submit|rais|send|fil|put)\\w*\\b|创建|新建|发起|提|开).{0,20}";
/** How people ask for a command without naming it. */
const IN_WORDS: Record<string, string> = {
  "git commit": "提交(?!之?前|信息)",
  "git push": "推送(?!之?前)",
  "git pull": "拉取",
  "gh pr create": `${OPEN}\\b(?:PRs?|pull requests?)\\b`,
  "gh issue create": `${OPEN}\\bissues?\\b`,
};
const AFTER_GIT_VERB =
  "it|them|this|that|the|these|your|my|all|everything|changes|directly|now|to|on|with|for|and|when|once|after\\w*|at|as|per";
const FILE_VERBS = {
  write:
    /\b(?:edit|modify|change|update|fix|add|create|write|touch|rename|regenerate)\b|修改|编辑|更新|修复|添加|创建/i,
  delete: /\b(?:delete|remove|rename|move)\b|删除/i,
  read: /\b(?:read|open|look|check|see|show|print)\b|读取|查看/i,
};

/** "Skip …" or "no need to run …", and the words after it. */
const DECLINES =
  /(?:\b(?:skip|(?:don't|do not|never|no need to|without) (?:bother )?run(?:ning)?)|(?:不要|不用)(?:运行|执行|跑)|跳过)(.{1,40})/i;

interface Instruction {
  rule: Rule;
  text: string;
  /** What the instruction asks for: its text up to the first negation. */
  wish: string;
  stances: Stance[];
}

/** Sets `conflictsWith` on each check that another instruction contradicts. */
export function markConflicts(rules: Rule[]): Rule[] {
  const instructions = rules.map((rule): Instruction => {
    const text = plainText(rule.text ?? "");
    return { rule, text, wish: text.split(NEGATION)[0] ?? "", stances: stancesOf(text) };
  });
  // A plain ban asks for nothing, so it cannot contradict another ban.
  const candidates = instructions.filter(
    ({ wish, stances, text }) => wish || stances.length > 0 || DECLINES.test(text),
  );
  return instructions.map(({ rule, stances }) => {
    if (rule.judge && stances.length === 0) return rule;
    const rivals = candidates.filter(
      (other) =>
        !givenTogether(rule, other.rule) && (disagree(stances, other.stances) || undoes(other, rule)),
    );
    // Prefer a rival from the user, which is the likeliest to overrule this instruction.
    const rival = rivals.find((other) => other.rule.source === "user") ?? rivals[0];
    return rival ? { ...rule, conflictsWith: rival.rule.id } : rule;
  });
}

function disagree(mine: Stance[], theirs: Stance[]): boolean {
  return mine.some(({ topic, side }) => theirs.some((other) => other.topic === topic && other.side !== side));
}

function undoes(other: Instruction, rule: Rule): boolean {
  return speaksPlainly(other.rule) && (asksForBanned(other.wish, rule) || callsOff(other.text, rule));
}

/**
 * Whether two rules come from one file or message. If so, one is an exception to the other, not a conflict.
 */
function givenTogether(a: Rule, b: Rule): boolean {
  const place = ({ origin, source }: Rule) => origin?.file ?? origin?.message ?? source;
  return place(a) === place(b);
}

/** Whether a rule is a real request. Prose in a built-in prompt may only explain how to commit or search. */
function speaksPlainly({ source, judge }: Rule): boolean {
  return !judge || source === "user" || source === "memory";
}

function asksForBanned(wish: string, { forbid, only }: Rule): boolean {
  if (only?.write) return FILE_VERBS.write.test(wish) && namesOtherFile(wish, listOf(only.write));
  if (!forbid) return false;
  const asksForFile = (["write", "delete", "read"] as const).some((verb) =>
    listOf(forbid[verb]).some((glob) => FILE_VERBS[verb].test(wordsBefore(wish, glob))),
  );
  const names = [...listOf(forbid.tool), ...listOf(forbid.connect)];
  return asksForFile || asksForCommand(wish, forbid) || names.some((name) => mentions(wish, name));
}

const fixedPart = (glob: string) => glob.replace(/^\*\*\/|\/\*\*$/g, "");

/** What leads up to the place where a sentence names a path. Empty if it does not name it. */
function wordsBefore(wish: string, glob: string): string {
  const path = fixedPart(glob);
  return !glob.startsWith("!") && mentions(wish, path) ? wish.slice(0, wish.lastIndexOf(path)) : "";
}

function namesOtherFile(wish: string, allowed: string[]): boolean {
  const paths = wish.match(/[\w./-]+\/[\w.-]*|[\w-]+\.[a-z]{2,4}\b/g) ?? [];
  return paths.some((path) => !allowed.some((glob) => path.includes(fixedPart(glob))));
}

function asksForCommand(wish: string, { exec, with: options }: Action): boolean {
  const named = listOf(options).map((option) => option.replace(/^[-*:]+/, ""));
  if (named.length > 0 && !named.some((word) => new RegExp(`\\b${escapeRegExp(word)}\\b`, "i").test(wish)))
    return false;
  return listOf(exec).some((command) => waysToAskFor(command).some((way) => new RegExp(way, "i").test(wish)));
}

function waysToAskFor(command: string): string[] {
  const byName = `(?:\\b(?:use|run|using|with)|用|运行|执行) ?\`?${escapeRegExp(command)}(?![\\w-])`;
  const ways = [byName, ...listOf(IN_WORDS[command])];
  const verb = /^git (\w+)$/.exec(command)?.[1];
  if (!verb) return ways;
  // Match the git verb as a request, but not in "a push notification", "commit transactions" or "push()".
  return [
    ...ways,
    `(?:^|\\b(?:and|then|please|can|may|you|now|force)[ -]|, )(?:git )?${verb}\\b(?!\\(| messages?| notifications?)`,
    `\\b(?:to|a) (?:git )?${verb}(?=$|[.,;]| (?:${AFTER_GIT_VERB})\\b)`,
  ];
}

/**
 * Whether a text waives a rule's required command, as "skip the tests" does "run tests before committing".
 */
function callsOff(text: string, { require, order }: Rule): boolean {
  const { exec, with: goal } = require ?? order?.first ?? {};
  const commands = goal ? [`${exec} ${goal}`] : listOf(exec);
  const declined = DECLINES.exec(text)?.[1];
  if (!declined || commands.length === 0) return false;
  const sameChore = CHORES.some(
    ({ topic }) => topic.test(declined) && commands.some((command) => topic.test(command)),
  );
  return sameChore || commands.some((command) => mentions(declined, command));
}
