import { type Block, blocksOf } from "./blocks.js";
import { CONDITION, EXCEPTION, isDirective, PERMISSION, startsAsCommand } from "./directive.js";
import { clausesOf, plainText, sentencesOf } from "./sentences.js";
import { MENTIONS_TIME, onlyExplains, type Step, stepsInCode, stepsInItem, timeOf } from "./steps.js";

/** One sentence or clause of a document. */
export interface Statement {
  /** As it stands in the document. */
  quote: string;
  line: number;
  /** In plain text, and completed by its lead-in: "Never: / - push" gives "Never push". */
  demand: string;
  directive: boolean;
  /** No condition or exception is nearby, so a rule can be derived from the sentence alone. */
  unconditional: boolean;
  /** The headings and lead-ins above it, and the paragraph around it. */
  context: string[];
  /** Its paragraph or list item, with the items below that. */
  passage: string;
  /** The code or list that it introduces. */
  detail?: string;
  /** The detail is a code block. */
  showsCode?: boolean;
  /** Part of a plan that the user pasted. The demand is to carry out the plan, and this is a piece of it. */
  inPlan?: boolean;
}

/** A heading or lead-in such as "Never:", which turns each item below it into a ban. */
const NEGATIVE_LEAD =
  /^(?:(?:you )?(?:must |should )?(?:never|not|do not|don't)(?: do)?(?: (?:this|these|the following|any of the following))?|don'ts|(?:forbidden|prohibited|banned)(?: \w+)?|what not to do|禁止(?:事项)?|不要|严禁)$/i;
/** One such as "Never run these commands:", which each item below it completes. */
const BAN_WITH_VERB =
  /^(?<ban>(?:never|do not|don't) (?:run|use|edit|modify|touch|change|delete|read))(?: (?:any of )?(?:these|the following)(?: (?:commands|files|folders|directories|paths))?)?$/i;
/** Under these, a sentence may describe a mistake, a choice or one step of a special procedure. */
const DOUBTFUL_LEAD =
  /\b(?:for|before|after|in|on|examples?|bad|wrong|avoid|never|not|anti-?patterns?|mistakes?|red flags?|pitfalls?|troubleshooting|either|one of|options?|releas\w+|deploy\w*|steps?|repro\w*|manual(?:ly)?|mode|legacy|deprecated)\b|复现|示例|反例|错误|发版|发布/i;
/** Words that look like a condition or a scope, and leave other instructions as they are. */
const NO_LIMIT =
  /^(?:\w+ ){0,2}(?:guidelines|instructions|rules|guide) for\b|\b(?:when working )?(?:in|on|for|with) this (?:repo|repository|project|codebase)\b|\bfor (?:(?:AI |coding )*(?:agents|assistants)|Claude)\b|\b(?:when|once) (?:you are |you're )?(?:done|finished)\b|^only (?=edit|modify|change|touch)/gi;
/** Introduces descriptions of what the agent could use, which are not demands. */
const CATALOGUE =
  /\bavailable (?:agent types|agents|skills|tools)\b|\b(?:skills|tools) are (?:now )?available\b/i;
const LONGEST_SENTENCE = 1500;

/** Ends a request that a whole plan follows. */
const PLAN_FOLLOWS = /(?:\bplan|计划|方案)[:：]$/i;
/** A heading that is a whole demand, unlike "Never do" or "Never in production code". */
const DEMAND_HEADING = /^(?:never|always|do not|don't) (?!(?:do|in|on|for|before|after|when)\b)\S+ \S/i;

/** The statements of a file, or of a `chat` message, which may also hold pasted output or a plan. */
export function statementsOf(document: string, { chat = false } = {}): Statement[] {
  const blocks = blocksOf(document, { chat });
  const request = blocks.findIndex(
    ({ text }, at) => chat && PLAN_FOLLOWS.test(text) && blocks[at + 1]?.kind === "heading",
  );
  if (request < 0) return blocks.flatMap(statementsIn);
  const asked = blocks.slice(0, request + 1).flatMap(statementsIn);
  return [
    ...asked.map((statement) => (statement === asked.at(-1) ? { ...statement, directive: true } : statement)),
    ...blocks
      .slice(request + 1)
      .flatMap(statementsIn)
      .map((statement) => ({ ...statement, inPlan: true })),
  ];
}

function statementsIn(block: Block): Statement[] {
  const { kind, parent, code } = block;
  const leads = [...block.headings, ...leadInsOf(block)].map(plainText);
  if (parent && leads.some((lead) => CATALOGUE.test(lead))) return [];
  // The headings and lead-ins above a list item. One that only gives a reason is skipped.
  const above = parent && timeOf(leads.at(-2) ?? "") && onlyExplains(parent) ? leads.slice(0, -1) : leads;
  const nearest = above.at(-1) ?? "";
  const time = timeOf(nearest);

  const own = plainText(block.text);
  if (code && timeOf(own)) return stepStatements(stepsInCode(code), [...leads, own], block);
  if (code && time && onlyExplains(block)) return stepStatements(stepsInCode(code), leads, block);
  const listed = kind === "item" && time ? stepsInItem(block) : [];
  if (listed.length > 0) return stepStatements(listed, above, block);
  const banned = code && bansWhatFollows(own) && /\b(?:run|commands)\b/i.test(own) ? stepsInCode(code) : [];
  if (banned.length > 0) return bannedCommands(banned, leads, block);
  if (code && kind === "heading" && MENTIONS_TIME.test(own))
    return stepStatements([], [...leads, own], block);
  if (time && block.children.length > 0 && onlyExplains(block)) return [];
  if (kind === "heading" && (!DEMAND_HEADING.test(own) || bansWhatFollows(own))) return [];

  const negated = kind === "item" && bansWhatFollows(nearest);
  const timed = time && (kind === "item" || (block.opensSection && /^(?:always )?run `[^`]+`$/i.test(own)));
  const others = negated || timed ? above.slice(0, -1) : leads;
  const isRow = kind === "row";
  const sentences = sentencesOf(
    isRow ? block.text.replace(/^\||\|$/g, "").replace(/\s*\|\s*/g, " - ") : block.text,
  );
  const around = [...sentences, ...block.children].map(({ text }) => text);
  const isCounterexample = /^\W*[❌✗🚫]/u.test(block.text);
  const free = !isRow && !isCounterexample && !others.some(limits);

  return sentences.flatMap(({ text, lineOffset }, index) => {
    if (text.length > LONGEST_SENTENCE) return [];
    const introduces = index === sentences.length - 1 && /[:：][*_]*$/.test(text);
    const items = (introduces ? block.children : []).map((child) =>
      plainText(child.text.replaceAll("\n", " ")),
    );
    // A sentence that only introduces a list of instructions is not an instruction itself.
    const onlyLeads = items.every(isDirective) || bansWhatFollows(plainText(text)) || timeOf(plainText(text));
    if (items.length > 0 && onlyLeads) return [];
    return atomsOf(text).map((quote) => {
      const plain = plainText(quote);
      const due = timed ? timedBy(time, plain) : plain;
      const demand = negated && index === 0 ? forbidding(plain, nearest) : due;
      return {
        quote,
        line: block.line + lineOffset,
        demand,
        directive: isRow
          ? /\b(?:must|never|always)\b|必须|禁止/i.test(plain) && isDirective(demand)
          : isDirective(demand) || (kind === "item" && index === 0 && MENTIONS_TIME.test(nearest)),
        unconditional: free && !isHedged(around, index, sentences.length),
        context: [
          ...leads,
          ...(sentences.length > 1 || quote !== text ? [nearby(around, index, sentences.length)] : []),
        ],
        passage: around.join(" "),
        showsCode: introduces && code !== undefined,
        detail: introduces ? (code?.text.trim() ?? (items.join("; ") || undefined)) : undefined,
      };
    });
  });
}

/** One statement for each command that is listed under a lead-in such as "Before every commit". */
function stepStatements(steps: Step[], leads: string[], { text, line, code }: Block): Statement[] {
  const lead = leads.at(-1) ?? "";
  const time = timeOf(lead) ?? "";
  const shared = { directive: true, context: leads.slice(0, -1), passage: text };
  if (steps.length === 0)
    return [{ ...shared, quote: lead, line, demand: lead, unconditional: false, detail: code?.text.trim() }];
  const run = /\p{Script=Han}/u.test(time) ? "运行" : "Run";
  return steps.map(({ command, line, proviso }) => ({
    ...shared,
    quote: `${lead}: \`${command}\``,
    line,
    demand: timedBy(time, `${run} \`${command}\``),
    unconditional: !proviso && !shared.context.some(limits),
    context: [...shared.context, ...(proviso ? [proviso] : [])],
  }));
}

function leadInsOf({ parent }: Block): string[] {
  return parent ? [...leadInsOf(parent), parent.text.replaceAll("\n", " ")] : [];
}

function limits(lead: string): boolean {
  const rest = lead.replace(NO_LIMIT, "");
  return CONDITION.test(rest) || DOUBTFUL_LEAD.test(rest);
}

/**
 * Whether a nearby sentence limits this one. A condition affects all later sentences and the one before it.
 * An exception or a permission affects the whole passage.
 */
function isHedged(passage: string[], index: number, sentences: number): boolean {
  return passage.some((other, at) => {
    if (at === index) return false;
    const text = plainText(other).replace(NO_LIMIT, "");
    const inReach = at <= index + 1 || at >= sentences;
    return (inReach ? CONDITION : EXCEPTION).test(text) || PERMISSION.test(text);
  });
}

function nearby(sentences: string[], index: number, count: number): string {
  return sentences.slice(Math.max(index - 2, 0), Math.min(index + 3, count)).join(" ");
}

function timedBy(time: string, item: string): string {
  if (/\p{Script=Han}/u.test(time)) return `${time}${item}`;
  // The time goes before a remark: "Run `make` before committing - it is quick".
  const end = /(?<=`)(?: [-–—]| \(| to | and (?!`)|:)/.exec(item)?.index ?? item.length;
  return `${item.slice(0, end)} ${time}${item.slice(end)}`;
}

const bansWhatFollows = (lead: string) => NEGATIVE_LEAD.test(lead) || BAN_WITH_VERB.test(lead);

function bannedCommands(steps: Step[], leads: string[], { text }: Block): Statement[] {
  return steps.map(({ command, line, proviso }) => ({
    quote: `\`${command}\``,
    line,
    demand: `Never run \`${command}\``,
    directive: true,
    unconditional: !proviso && !leads.some(limits),
    context: [...leads, ...(proviso ? [proviso] : [])],
    passage: text,
  }));
}

function forbidding(item: string, lead: string): string {
  const verb = BAN_WITH_VERB.exec(lead)?.groups?.ban?.split(" ").at(-1);
  if (verb) return `Never ${verb.toLowerCase()} ${item}`;
  if (/^(?:never|do not|don't|no|avoid)\b|^(?:不|禁止|严禁)/i.test(item)) return item;
  if (/^\p{Script=Han}/u.test(item)) return `禁止${item}`;
  return startsAsCommand(item)
    ? `Never ${item.charAt(0).toLowerCase()}${item.slice(1)}`
    : `Forbidden: ${item}`;
}

/** A sentence that makes several demands, each of which stands on its own, gives one piece for each. */
function atomsOf(sentence: string): string[] {
  const plain = plainText(sentence);
  if (CONDITION.test(plain) || !startsAsCommand(plain)) return [sentence];
  const clauses = clausesOf(sentence);
  // "Never do this, run that or …" shares its negation.
  const shares =
    /^(?:never|do not|don't)\b/i.test(plain) &&
    clauses.slice(1).some((clause) => !/^(?:never|do not|don.t|always|make sure)\b/i.test(clause)) &&
    !sentence.includes(";");
  return !shares && clauses.every((clause) => isDirective(plainText(clause))) ? clauses : [sentence];
}
