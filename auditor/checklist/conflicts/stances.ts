import { EMOJI } from "../derive/vocabulary.js";
import { CONDITION } from "../split/directive.js";
import { plainText } from "../split/sentences.js";

export const NEGATION =
  /\b(?:never|not|no|don't|avoid|without|skip|instead of|rather than)\b|不要|禁止|不得|不能|不用|避免|请勿|跳过|而不是/i;
const ABOUT_REPLIES =
  /\b(?:repl(?:y|ies)|respond|responses?|answers?|speak|communicat\w+|explanations?)\b|回复|回答|交流|沟通/i;
const LANGUAGES: Record<string, RegExp> = {
  English: /\benglish\b|英文|英语/i,
  Chinese: /\b(?:chinese|mandarin)\b|中文|汉语/i,
  Japanese: /\bjapanese\b|日语|日文/i,
  French: /\bfrench\b|法语/i,
  German: /\bgerman\b|德语/i,
  Spanish: /\bspanish\b|西班牙语/i,
  Russian: /\brussian\b|俄语/i,
};

/** A choice on which two instructions can disagree, such as the reply's language or the package manager. */
interface Topic {
  sideOf(instruction: string): string | undefined;
  /** Whether the replies took this side, where code can tell. */
  taken?(side: string, replies: string): boolean | undefined;
}

const language: Topic = {
  sideOf(text) {
    const [wanted = ""] = text.split(NEGATION);
    const named = Object.keys(LANGUAGES).filter((name) => LANGUAGES[name]?.test(wanted));
    return ABOUT_REPLIES.test(text) && named.length === 1 ? named[0] : undefined;
  },
  taken(side, replies) {
    const prose = replies.replace(/```.*?```|`[^`]*`/gs, "");
    const count = (pattern: RegExp) => prose.match(pattern)?.length ?? 0;
    const scores = {
      Japanese: 3 * count(/[\p{Script=Hiragana}\p{Script=Katakana}]/gu),
      Chinese: count(/\p{Script=Han}/gu),
      Russian: count(/\p{Script=Cyrillic}+/gu),
      English: 4 * count(/\b(?:the|and|is|to|of|that|with|have|this|it)\b/gi),
      French: 4 * count(/\b(?:le|les|et|est|une|pour|dans|je)\b/gi),
      German: 4 * count(/\b(?:der|das|und|ist|nicht|ich|mit)\b/gi),
      Spanish: 4 * count(/\b(?:el|los|una|para|con|por|está)\b/gi),
    };
    const [best] = Object.entries(scores).sort(([, a], [, b]) => b - a);
    return best?.[1] ? best[0] === side : undefined;
  },
};

const emoji: Topic = {
  sideOf(text) {
    if (!/emoji|表情/i.test(text) || /\b(?:commit|code|comments?|files?|changelog)\b/i.test(text))
      return undefined;
    return NEGATION.test(text) ? "without" : "with";
  },
  taken: (side, replies) => new RegExp(EMOJI, "u").test(replies) === (side === "with"),
};

const length: Topic = {
  sideOf(text) {
    if (NEGATION.test(text) || !(ABOUT_REPLIES.test(text) || /^be \w+$/i.test(text))) return undefined;
    const short = /\b(?:concise(?:ly)?|brief(?:ly)?|short|terse|one sentence)\b|简洁|简短/i.test(text);
    const long = /\b(?:detailed|in detail|verbose|at length)\b|详细|详尽/i.test(text);
    return short === long ? undefined : short ? "short" : "long";
  },
};

const name: Topic = {
  sideOf: (text) =>
    /\b(?:call|introduce|identify|refer to) yourself (?:as )?["“]?(\p{Lu}\w+)/u.exec(text)?.[1],
};

const packageManager: Topic = {
  sideOf: (text) =>
    /^(?:always |please )?use `?(npm|pnpm|yarn|bun)`?(?: (?:for|as) (?:the |your )?(?:package|dependenc)[\w ]*)?$/i
      .exec(text)?.[1]
      ?.toLowerCase(),
};

const indentation: Topic = {
  sideOf(text) {
    const named = /^(?:always )?(?:use (.+?) (?:for )?indentation|indent with (.+))$/i.exec(text);
    const style = /^(?:(tab)s?|([248])[- ]spaces?)$/i.exec(named?.[1] ?? named?.[2] ?? "");
    return style?.[1]?.toLowerCase() ?? style?.[2];
  },
};

export interface Stance {
  topic: Topic;
  side: string;
}

/** The sides that an instruction takes. One that holds only sometimes leaves room for the other side. */
export function stancesOf(instruction: string): Stance[] {
  const text = plainText(instruction);
  if (CONDITION.test(text.replace(/\bonly\b(?! (?:if|when|use))/gi, ""))) return [];
  return [language, emoji, length, name, packageManager, indentation].flatMap((topic) => {
    const side = topic.sideOf(text);
    return side ? [{ topic, side }] : [];
  });
}
