import { type Item, isFromModel, isText, type TextItem } from "../../../formats/wire/format.js";
import { oncePer } from "../../../formats/wire/once-each.js";
import { sha256 } from "../../../trajectory/ids.js";
import type { ModelRequest } from "../request.js";

/** A request's items, split after the model's last message: `earlier` is history and `latest` is new. */
export interface Divided {
  earlier: Item[];
  latest: Item[];
  /** Identifies the split point. A retry has the same position, and the next turn a different one. */
  position: string;
}

export interface NewMessage extends Pick<TextItem, "role" | "text"> {
  inherited?: true;
}

/** A fingerprint of one part of a reply, by which it is recognised in a later request's history. */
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

const digest = oncePer(({ role, text }: NewMessage) => sha256(`${role} ${text.trim()}`));

/** Remembers, by hash, which texts of a conversation are already in the record. */
export function createHistory() {
  const seen = new Set<string>();
  const isNew = (key: string) => seen.size < seen.add(key).size;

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
      for (const item of earlier) {
        if (item.kind !== "text" || (isFromModel(item) && !resumed)) continue;
        const isFirst = isNew(digest(item));
        if (item.role === "system") {
          if (isNew(`${thread} ${digest(item)}`)) added.push(item);
        } else if (isFirst) {
          seen.add(`${thread} ${digest(item)}`);
          added.push(resumed ? { ...item, inherited: true } : item);
        }
      }

      const repeats = new Map<string, number>();
      for (const item of latest) {
        if (item.kind !== "text" || (isFromModel(item) && !resumed)) continue;
        const key = digest(item);
        seen.add(key);
        repeats.set(key, (repeats.get(key) ?? 0) + 1);
        // A user may repeat a message, such as "continue", so its position is part of the key.
        const place = item.role === "user" ? `${thread} ${position} ${repeats.get(key)}` : thread;
        if (isNew(`${place} ${key}`)) added.push(item);
      }
      return added;
    },

    /**
     * The texts that a side request adds. They are not marked as seen, so a later turn still records them.
     */
    ofSideRequest({ earlier, latest }: Divided): NewMessage[] {
      return [...earlier.filter((item) => isText(item, "system")), ...latest]
        .filter((item) => item.kind === "text")
        .filter((item) => !seen.has(digest(item)) && isNew(`side ${digest(item)}`));
    },
  };
}
