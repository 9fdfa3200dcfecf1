// Finds values that are some distance after their name. That is weak evidence, so they must also look
// generated.

const QUOTE = String.raw`(?:\\{0,3}["'\x60])?`;

/** A later field of the same record, declaration or command: `{ name: …, type: …, value: … }`, `--name … --value …`. */
const LATER_FIELD = new RegExp(
  String.raw`(?:(?!(?<!/)\bname\b|\n\s{0,60}(?:\n|- ))[^})\];|&]){0,120}?` +
    String.raw`(?:(?:\b|(?<=Parameter))(?:value|default)${QUOTE}(?: {0,20}[:=] {0,20}|>)|--value )|</key>\s{0,60}<string>`,
  "iy",
);
/** In prose: "Key 2: …", "Password (staging): …", "Password for alice: …", "**Password:** …". */
const QUALIFIED =
  /(?: \d{1,2}| \([\w -]{1,30}\)| (?:for|of)(?: [\w@.'-]{1,40}){1,3})\*{0,2}:\*{0,2} {1,20}|(?::\*\*|\*\*:) /y;
/** The next argument of a command that stores a setting: `config set NAME …`. */
const NEXT_ARGUMENT = /["']? (?!-)/y;
const SETS = / (?:set|config)(?: --?[\w-]{1,30}){0,3} ["']?[^\s"']{0,60}$/;

/** Where the value begins that belongs to the name between `start` and `end`, if there seems to be one. */
export function distantValueAt(text: string, start: number, end: number): number | undefined {
  const isSet = SETS.test(text.slice(Math.max(0, start - 120), start));
  for (const pattern of [QUALIFIED, LATER_FIELD, ...(isSet ? [NEXT_ARGUMENT] : [])]) {
    pattern.lastIndex = end;
    if (pattern.test(text)) return pattern.lastIndex;
  }
  return undefined;
}
