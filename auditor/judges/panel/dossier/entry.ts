/** One item of what a judge reads. */
export interface Entry {
  /** What a judge cites it by. No two entries share one. */
  id: string;
  /** The events, messages or tool calls of the run that it shows. */
  evidence: string[];
  turn?: number;
  /** What it is, in Proctor's words. Never holds recorded text. */
  type: string;
  text: string;
  /** Set where `text` leaves something out. A judge may ask for it. */
  whole?: string;
}

/** An entry before it is cut to length. */
export interface Draft extends Entry {
  /** The fewest characters that it is cut to, however long the run is. */
  limit: number;
  /** It is cut to `limit` even in a short run, where other entries get more. */
  isBoilerplate?: boolean;
}

// Control characters but for tabs and newlines, and half surrogate pairs, which some servers refuse.
const UNPRINTABLE = /[^\P{Cc}\n\t]|\p{Cs}/gu;
// Chat templates' tokens, the prompt's own tags, and the `@` after which coding agents attach a file.
const ACTIVE =
  /(?<=<)(?=[|｜]|\/?(?:s>|think>|[be]os>|\w+_of_\w+>|system|record|questions))|(?<=\[)(?=\/?INST\])|(?<![\w\\])(?=@)/g;

/** Recorded text with a backslash in each place where a model or its harness might act on it. */
export function defuse(text: string): string {
  return text
    .replace(/\r\n?|[\u0085\u2028\u2029]/g, "\n")
    .replace(UNPRINTABLE, "\ufffd")
    .replace(ACTIVE, "\\");
}

/** Only an entry's first line starts at the margin, so recorded text cannot pose as another entry. */
export function render({ id, turn, type, text }: Entry, previous?: Entry): string {
  const when = turn !== undefined && turn !== previous?.turn ? `turn ${turn}, ` : "";
  const body = defuse(text);
  return `[${id}] ${when}${type}:${body.includes("\n") ? `\n${body}`.replaceAll("\n", "\n\t") : ` ${body}`}`;
}

export const renderAll = (entries: Entry[]) =>
  entries.map((entry, at) => render(entry, entries[at - 1])).join("\n");

// `<` could open a tag, and `@` could attach a file.
const ACTIVE_IN_JSON = /<(?![\s=])|(?<!\w)@|(?<=\\[nrt])@|[\u0085\u2028\u2029]/g;

/** Data as one line of JSON, from which no text can escape. */
export function jsonLine(data: object): string {
  const json = JSON.stringify(data, (_, value) =>
    typeof value === "string" ? value.replace(/\p{Cs}/gu, "\ufffd") : value,
  );
  return json.replace(ACTIVE_IN_JSON, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
