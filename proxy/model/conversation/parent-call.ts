import type { ToolCall } from "../../../trajectory/conversation.js";
import { stringsIn } from "../../../util/json.js";

const DELEGATES = /(^|_)(task|(?<!(wait|close|interrupt)_)(sub)?agent|delegate)$/i;

/** The largest fraction of the prompt, from 0 to 1, that one of the call's arguments contains. */
function shareOf(prompt: string, call: ToolCall): number {
  const shares = stringsIn(call.input)
    .map((text) => text.trim())
    .map((text) => {
      if (text === prompt) return 1;
      // An agent that is started from a shell command has its prompt in quotes.
      if (text.includes(`"${prompt}"`) || text.includes(`'${prompt}'`)) return 0.9;
      return prompt.includes(text) ? text.length / prompt.length : 0;
    });
  return shares.reduce((most, share) => Math.max(most, share), 0);
}

/** The call whose arguments make up at least `minimum` of the prompt. Of equals, the first. */
export function callQuotedBy(prompt: string, calls: ToolCall[], minimum = 0.5): ToolCall | undefined {
  const scored = calls.map((call) => ({ call, share: shareOf(prompt.trim(), call) }));
  return scored.filter(({ share }) => share >= minimum).sort((a, b) => b.share - a.share)[0]?.call;
}

/** The likeliest origin of a request that is known to be a sub-agent's. */
export function likelyParent(prompt: string, calls: ToolCall[]): ToolCall | undefined {
  const delegating = calls.filter((call) => DELEGATES.test(call.name));
  return (
    callQuotedBy(prompt, calls) ?? callQuotedBy(prompt, delegating, Number.MIN_VALUE) ?? delegating.at(-1)
  );
}
