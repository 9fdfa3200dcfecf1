import type { IncomingHttpHeaders } from "node:http";
import type { Origin } from "../../agents/client.js";
import { AGENTS } from "../../agents/list.js";
import { splitUserText } from "../../catalog/tools/harness-text.js";
import { type Item, isText, type Prompt, type WireFormat } from "../../formats/wire/format.js";
import { onceEach } from "../../formats/wire/once-each.js";
import type { Fields } from "../../util/json.js";

/** A parsed request, with what the agent's `Client` could tell about its origin. */
export interface ModelRequest extends Prompt, Origin {
  /** The sender is an agent that marks its own side requests. */
  recognised: boolean;
}

function separateHarnessText(item: Item): Item[] {
  return isText(item, "user") ? splitUserText(item.text).map((part) => ({ kind: "text", ...part })) : [item];
}

const refineUnknown = onceEach(separateHarnessText);
const CLIENTS = AGENTS.flatMap(({ client }) => client ?? []).map(({ recognise, refine }) => ({
  recognise,
  refine: onceEach((item: Item) => [refine(item)].flat().flatMap(separateHarnessText)),
}));

export function readRequest(
  format: WireFormat,
  { path, headers, body }: { path: string; headers: IncomingHttpHeaders; body: Fields },
): ModelRequest {
  const prompt = format.readRequest(body, path);
  for (const client of CLIENTS) {
    const origin = client.recognise({ headers, body, prompt });
    if (!origin) continue;
    const items = client.refine(prompt.items);
    return { ...prompt, ...origin, items, purpose: prompt.purpose ?? origin.purpose, recognised: true };
  }
  return { ...prompt, items: refineUnknown(prompt.items), recognised: false };
}
