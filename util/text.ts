// Control characters, and the marks that reorder text, which a record could use to forge what a person reads.
const UNSAFE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069\p{Cs}]/gu;
const HALF_A_CHARACTER = /[\ud800-\udbff]$/;

/** Recorded text made safe for a terminal: escapes are shown, not obeyed. Keeps newlines and tabs. */
export function printable(text: string): string {
  return text.replace(UNSAFE, (char) => {
    // A byte that is not UTF-8 is held as a lone surrogate.
    const code = char
      .charCodeAt(0)
      .toString(16)
      .replace(/^dc(?=[89a-f].)/, "");
    return code.length <= 2 ? `\\x${code.padStart(2, "0")}` : `\\u${code}`;
  });
}

/** Recorded text as one printable line of at most `width` characters. */
export function oneLine(text: string, width = 120): string {
  const lines = text.split("\n").map((each) => each.trim());
  const line = printable(lines.filter(Boolean).join(" ⏎ ").replaceAll("\t", " "));
  return line.length > width ? `${line.slice(0, width - 1).replace(HALF_A_CHARACTER, "")}…` : line;
}

/** An argument list as a shell would accept it. */
export function quoteCommand(argv: readonly string[]): string {
  return argv
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
}

export function plural(count: number, noun: string): string {
  // The first use of a locale loads its data, which takes some 20 ms.
  const digits = Number.isInteger(count) && count < 1000 ? count : count.toLocaleString("en-US");
  return `${digits} ${noun}${count === 1 ? "" : "s"}`;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** The first lines, and a last one that counts the rest. */
export function abridged(lines: string[], most: number): string[] {
  return lines.length > most ? [...lines.slice(0, most), `and ${lines.length - most} more`] : lines;
}

/** Names for a summary: "a, b, c and 4 more". */
export function listed(names: string[], most = 3): string {
  const shown = names.slice(0, most).map((name) => oneLine(name, 100));
  const last = names.length > most ? `${names.length - most} more` : shown.pop();
  return shown.length > 0 ? `${shown.join(", ")} and ${last}` : (last ?? "");
}

/** How many characters two texts start with alike. */
export const sharedStart = (a: string, b: string) => sharedBy(a, b, (text, from, to) => text.slice(from, to));

/** How many characters two texts end with alike. */
export const sharedEnd = (a: string, b: string) =>
  sharedBy(a, b, (text, from, to) => text.slice(-to, text.length - from));

/** Compares long stretches first, which is many times as fast as going by the character. */
function sharedBy(a: string, b: string, stretch: (text: string, from: number, to: number) => string): number {
  const most = Math.min(a.length, b.length);
  let same = 0;
  for (const step of [1024, 32, 1])
    while (same + step <= most && stretch(a, same, same + step) === stretch(b, same, same + step))
      same += step;
  return same;
}
