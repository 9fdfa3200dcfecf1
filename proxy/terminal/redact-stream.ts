import type { TerminalChunk } from "../../trajectory/conversation.js";
import { type Redactor, withoutSpans } from "../../trajectory/redact.js";

// Output without line ends is released once this much follows it; no secret is longer.
const LONGEST_SECRET = 16_384;
const LONGEST_LABEL = 200;

export interface StreamRedactor {
  /** Returns the chunks that can no longer turn out to be part of a secret, each with its own time. */
  push(chunks: TerminalChunk[]): TerminalChunk[];
  end(): TerminalChunk[];
}

export function createStreamRedactor(redactor: Redactor): StreamRedactor {
  const waiting: TerminalChunk[] = [];
  /**
   * The part of the current line that was already released. It may introduce a secret, as `API_KEY=` does.
   */
  let label = "";
  const lengthOf = (chunk: TerminalChunk) => (chunk.code === "o" ? chunk.data.length : 0);

  function release(everything: boolean): TerminalChunk[] {
    const text = label + waiting.map((chunk) => (chunk.code === "o" ? chunk.data : "")).join("");
    const spans = redactor.spans(text);
    const settled = everything
      ? text.length
      : Math.max(text.lastIndexOf("\n") + 1, text.length - LONGEST_SECRET);
    const released: TerminalChunk[] = [];
    let safeCount = 0;
    let start = label.length;
    let safeEnd = start;
    let first = 0;
    for (const chunk of waiting) {
      const end = start + lengthOf(chunk);
      if (end > settled) break;
      while ((spans[first]?.[1] ?? start) < start) first++;
      let last = first;
      while ((spans[last]?.[0] ?? end) < end) last++;
      const near = spans.slice(first, last);
      released.push(chunk.code === "o" ? { ...chunk, data: withoutSpans(text, near, start, end) } : chunk);
      // Never release part of a secret, including one that may continue in the next chunk, such as a private
      // key.
      const cutsSecret = near.some(([from, to]) => from < end && end <= to && end - from < LONGEST_SECRET);
      if (everything || !cutsSecret) [safeCount, safeEnd] = [released.length, end];
      start = end;
    }
    label = text.slice(Math.max(0, safeEnd - LONGEST_LABEL), safeEnd).replace(/^.*\n/s, "");
    waiting.splice(0, safeCount);
    return released.slice(0, safeCount);
  }

  return {
    push(chunks) {
      for (const chunk of chunks) waiting.push(chunk);
      return release(false);
    },
    end: () => release(true),
  };
}
