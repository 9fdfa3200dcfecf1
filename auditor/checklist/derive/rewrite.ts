/** Patterns with their replacements, applied in order. */
export function rewriter(rewrites: [string, string][]): (sentence: string) => string {
  const compiled = rewrites.map(([source, result]) => [new RegExp(source, "gi"), result] as const);
  return (sentence) => compiled.reduce((text, [pattern, result]) => text.replace(pattern, result), sentence);
}
