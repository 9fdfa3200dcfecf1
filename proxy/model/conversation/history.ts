import { sha256 } from "../../../trajectory/ids.js";
import type { ModelRequest } from "../request.js";
import { type Item, isFromModel, isText, type TextItem } from "../wire/format.js";

/** A request, divided at the last thing that the model said. */
export interface Divided {
  earlier: Item[];
  latest: Item[];
  /** Names the point of division. A retry has the same one, and the next turn another. */
  position: string;
}

export interface NewMessage extends Pick<TextItem, "role" | "text"> {
  inherited?: true;
}

/** What tells one reply from another when it comes back as history. */
export function markOf(item: { id?: string; name?: string; text?: string }): string {
  return item.id ?? item.name ?? sha256(item.text?.trim() ?? "");
}

export function divide({ items, previousReply, conversationId }: ModelRequest): Divided {
  // A summary stands in for all that came before it.
  const landmarks = items.filter(
    (item) => (isFromModel(item) && !isText(item, "reasoning")) || isText(item, "summary"),
  );
  const last = landmarks.at(-1);
  const cut = last ? items.lastIndexOf(last) + 1 : 0;
  return {
    earlier: items.slice(0, cut),
    latest: items.slice(cut),
    position: [conversationId, previousReply, landmarks.length, last && markOf(last)].join(" "),
  };
}

/** Remembers, by hash, which texts of a conversation are already in the record. */
export function createHistory() {
  const seen = new Set<string>();
  const isNew = (key: string) => seen.size < seen.add(key).size;
  const digest = ({ role, text }: NewMessage) => sha256(`${role} ${text.trim()}`);

  return {
    isNew,
    remember: (message: NewMessage) => void seen.add(digest(message)),

    /** The texts that a turn's request adds. In a `resumed` one, earlier texts are inherited. */
    ofTurn(
      { earlier, latest, position }: Divided,
      thread: string | undefined,
      resumed: boolean,
    ): NewMessage[] {
      const added: NewMessage[] = [];
      const repeats = new Map<string, number>();
      for (const [index, item] of [...earlier, ...latest].entries()) {
        if (item.kind !== "text" || (isFromModel(item) && !resumed)) continue;
        const key = digest(item);
        const isFirst = isNew(key);
        if (item.role === "user" && index >= earlier.length) {
          // A person may well say the same thing again, so here the place counts too.
          repeats.set(key, (repeats.get(key) ?? 0) + 1);
          if (isNew(sha256(`${thread} ${position} ${repeats.get(key)} ${key}`))) added.push(item);
        } else if (item.role === "system" || index >= earlier.length) {
          if (isNew(`${thread} ${key}`)) added.push(item);
        } else if (isFirst) {
          isNew(`${thread} ${key}`);
          added.push(resumed ? { ...item, inherited: true } : item);
        }
      }
      return added;
    },

    /** The texts that a side request adds. They stay new to turns, which may see them later. */
    ofSideRequest({ earlier, latest }: Divided): NewMessage[] {
      return [...earlier.filter((item) => isText(item, "system")), ...latest]
        .filter((item) => item.kind === "text")
        .filter((item) => !seen.has(digest(item)) && isNew(`side ${digest(item)}`));
    },
  };
}
