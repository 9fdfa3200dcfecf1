/** A rough rule for code and prose, and near enough for Chinese, whose characters take three bytes. */
const BYTES_PER_TOKEN = 3.5;

export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}
