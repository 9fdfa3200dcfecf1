/** A rough rule for code and prose, and near enough for Chinese, whose characters take three bytes. */
const BYTES_PER_TOKEN = 3.5;

export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

/** A smaller count is a server's placeholder, and not the size of a context. */
const SMALLEST_CONTEXT = 100;
/** How far from a power of two a token count may be and still mean a full context. Servers reserve a few. */
const SLACK = 4;

/** Whether a server's count of prompt tokens shows that it dropped part of the prompt, as Ollama does silently. */
export function wasCut(prompt: string, reported: number): boolean {
  if (reported < SMALLEST_CONTEXT) return false;
  // A run of one character takes few tokens.
  const sent = estimateTokens(prompt.replace(/(.)\1{4,}/gs, "$1$1$1$1"));
  const nearestSize = 2 ** Math.round(Math.log2(reported));
  const fillsContext = nearestSize >= 2048 && Math.abs(reported - nearestSize) <= SLACK;
  return reported < sent / 2 || (fillsContext && sent > reported / 2);
}
