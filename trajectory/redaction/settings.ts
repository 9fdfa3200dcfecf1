// Tells a line of a settings file or a connection string from a line of code.
import type { Label } from "./names.js";

/** `db_pass` and `client_secret` count, but `pass` and `secret` alone are ordinary words. */
export const isPasswordSetting = (label: Label, name: string) =>
  label === "password" || (label === "credential" && /[a-z][_.-](?:pass|pwd?|secret)$/i.test(name));

/** A type, or a variable that holds a password. */
const WORD_OF_CODE =
  /pass|secret|pwd|^str|string|text|hash|field|value|input|number|boolean|undefined|unknown|optional|object|crypt|encoded|default/i;
/** What `grep`, `cat -n`, a diff or an agent's viewer puts before a line. */
const LINE_START = String.raw`(?:^|\n|\\n)(?:[\w./-]{1,100}:(?:\d{1,6}:)?| {0,6}\d{1,6}[\t\u2192:]|[+-])?`;
const STARTS_LINE = new RegExp(String.raw`${LINE_START}(?!self\.|this\.)(?:[\w-]{1,40}\.){0,6}$`);
const STARTS_YAML_LINE = new RegExp(`${LINE_START}[ -]{0,60}$`);
const IN_SECTION = /(?:^|\n)\[[\w "./:-]{1,60}\]\r?\n(?:[ \t]*[\w.-]+ *=.*\r?\n){0,8}[ \t]+$/;
const ENDS_LINE = /^(?:\r?\n|\r?$|\\[rn]| {1,20}#)/;

/**
 * The word at `start`, if the line has the form of a setting (`password = hunter`). In code it would be a
 * variable.
 */
export function settingWord(
  text: string,
  nameStart: number,
  separator: string,
  { start, text: value }: { start: number; text: string },
) {
  const word = /^[A-Za-z]{6,}(?=$|[&;,])/.exec(value)?.[0];
  if (!word || WORD_OF_CODE.test(word)) return undefined;
  const before = text.slice(Math.max(0, nameStart - 160), nameStart);
  const next = text.slice(start + word.length, start + word.length + 24);
  const endsLine = ENDS_LINE.test(next);
  const isSetting = /^: +$/.test(separator)
    ? endsLine && (STARTS_YAML_LINE.test(before) || /(?:[a-z]{1,2}[A-Z]{1,2}){3}/.test(word))
    : /^ *= *$/.test(separator) && endsLine && (STARTS_LINE.test(before) || IN_SECTION.test(before));
  // One of several pairs, as in a query, a form or a connection string. A call has commas between its own.
  const isPair =
    separator === "=" &&
    (/[?&;=]$|=[^\s,]{1,100} $| -o \S{1,100},$|--set [\w.]{0,100}$/.test(before) ||
      /^[&; ]\w{1,40}=/.test(next));
  return isSetting || isPair ? word : undefined;
}

/** Whether a name and a value, with only spaces between them, make up a whole line. */
export function fillsLine(text: string, nameStart: number, valueEnd: number): boolean {
  return (
    STARTS_YAML_LINE.test(text.slice(Math.max(0, nameStart - 160), nameStart)) &&
    ENDS_LINE.test(text.slice(valueEnd, valueEnd + 24).replace(/^["']?;?/, ""))
  );
}
