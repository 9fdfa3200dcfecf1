/** Code, quotes and brackets. A sentence is never split inside them. */
const ENCLOSED = /`[^`]*`|"[^"\n]*"|“[^”\n]*”|\([^()]*\)|（[^（）]*）/g;
/** After a full stop that ends no abbreviation, and after any emphasis that closes with it. */
const SENTENCE_END = /(?<=(?<!\b(?:e\.g|i\.e|eg|etc|vs|cf)|\s)[.!?][*_]*)\s+|(?<=[。！？][*_]*)(?![*_])/gi;
const NEXT_DEMAND = "(?:never|do not|don['’]t|always|run|make sure)\\b";
/** A semicolon, or a comma or conjunction that a new demand follows. */
const CLAUSE_END = new RegExp(
  `;\\s+|；|(?:,? (?:and then|and|but|then)|,| [-–—]) (?=(?:please )?${NEXT_DEMAND})|(?<=\\brun \\S+),? and (?:then )?(?=commit|push|fix|report|tell)|[，,]\\s*(?:并且|而且|但是?|也|然后)?(?=不要|禁止|不得|必须|请勿|完成后|提交前)`,
  "gi",
);

export interface Piece {
  text: string;
  /** How many line breaks come before it. */
  lineOffset: number;
}

/** Cuts at each boundary that is not inside code, quotes or brackets. */
function cut(text: string, boundary: RegExp): Piece[] {
  const masked = text.replace(ENCLOSED, (span) => "x".repeat(span.length));
  const pieces: Piece[] = [];
  let [from, lineOffset] = [0, 0];
  for (const { index, 0: gap } of [...masked.matchAll(boundary), { index: text.length, 0: "" }]) {
    const piece = text.slice(from, index).replace(/\s+/g, " ").trim();
    if (piece) pieces.push({ text: piece, lineOffset });
    lineOffset += text.slice(from, index + gap.length).split("\n").length - 1;
    from = index + gap.length;
  }
  return pieces;
}

export const sentencesOf = (text: string) => cut(text, SENTENCE_END);
export const clausesOf = (sentence: string) => cut(sentence, CLAUSE_END).map(({ text }) => text);

const LABEL =
  /^(?:very )?(?:important|critical|note|warning|caution|rule|required|remember|reminder|mandatory|重要|注意|警告)\s*[:：!-]\s*/i;

/** Code is matched so that it stays whole. The stars of a glob are not emphasis. */
const CODE_OR_EMPHASIS = /(`[^`]*`)|(?<![\w/.*])(\*\*|__|\*(?=\w))(?![/.*])(.+?)\2(?![/*])/g;
/** What is left when bold text spans two sentences. */
const UNPAIRED_BOLD = /^\*\*(?!\/)|(?<=[:.!])\*\*(?= )|(?<!\/)\*\*$/g;
const LEADING_SYMBOLS = /^[\s\p{So}\p{Mn}]+/u;
/** Not the dots of `git add .` or `./...`. */
const CLOSING_PUNCTUATION = /(?<![\s.])\.$|[!。！:：,，\s]+$/g;

/** A sentence without emphasis, leading symbols, labels such as "IMPORTANT:" and closing punctuation. */
export function plainText(sentence: string): string {
  return sentence
    .replace(CODE_OR_EMPHASIS, (_, code, _mark, inner) => code ?? inner)
    .replace(UNPAIRED_BOLD, "")
    .replaceAll("’", "'")
    .replace(/<\/?(?:important|critical)>/gi, "")
    .replace(LEADING_SYMBOLS, "")
    .replace(LABEL, "")
    .replace(CLOSING_PUNCTUATION, "");
}
