const STRING_OR_BRACE = /"(?:[^"\\]|\\.)*"|[{}]/gs;
/** Each may scan the rest of the text. */
const MOST_FALSE_STARTS = 50;

/** The outermost JSON objects in a text, whatever prose, fences or stray braces stand around them. */
export function jsonObjectsIn(text: string): unknown[] {
  const objects: unknown[] = [];
  const opening = /\{\s*["}]/g;
  let falseStarts = 0;
  for (let start = opening.exec(text); start; start = opening.exec(text)) {
    const candidate = upToClosingBrace(text.slice(start.index));
    try {
      objects.push(JSON.parse(candidate));
      opening.lastIndex = start.index + candidate.length;
    } catch {
      // The rest might hold a second answer, so none can be trusted.
      if (++falseStarts > MOST_FALSE_STARTS) return [];
    }
  }
  return objects;
}

function upToClosingBrace(text: string): string {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(STRING_OR_BRACE)) {
    if (token === "{") depth++;
    if (token === "}" && --depth === 0) return text.slice(0, index + 1);
  }
  return "";
}
