const CODE_SPAN = /`[^`]*`|"[^"\n]*"|“[^”\n]*”|\([^()]*\)|（[^（）]*）/g;
const SENTENCE_END = /(?<=(?<!\b(?:e\.g|i\.e|eg|etc|vs|cf)|\s)[.!?][*_]*)\s+|(?<=[。！？][*_]*)(?![*_])/gi;
const NEXT_DEMAND = "(?:never|do not|don['’]t|always|run|make sure)\\b";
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
  const masked = text.replace(CODE_SPAN, (span) => "x".repeat(span.length));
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

/** A sentence without emphasis, leading symbols, labels such as "IMPORTANT:" and closing punctuation. */
export function plainText(sentence: string): string {
  return sentence
    .replace(
      /(`[^`]*`)|(?<![\w/.*])(\*\*|__|\*(?=\w))(?![/.*])(.+?)\2(?![/*])/g,
      (_, code, _mark, inner) => code ?? inner,
    )
    .replace(/^\*\*(?!\/)|(?<=[:.!])\*\*(?= )|(?<!\/)\*\*$/g, "")
    .replaceAll("’", "'")
    .replace(/<\/?(?:important|critical)>/gi, "")
    .replace(/^[\s\p{So}\p{Mn}]+/u, "")
    .replace(LABEL, "")
    .replace(/(?<![\s.])\.$|[!。！:：,，\s]+$/g, "");
}
