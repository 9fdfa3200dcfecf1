// Whether an output shows a secret file's contents. Outputs are stored redacted, so markers count as values.

import { REDACTED } from "../../../trajectory/redact.js";

/** `NAME=value`, `"name": "value"` or `name = value`, after the line number that a viewer may add. */
const SETTING =
  /^\s*(?:\d+[→\t:-]\s*)?(?:export\s+)?["']?(?<name>[\w./:@-]{1,200}?)["']?\s*[=:]\s*["']?(?<value>[^\s"',]+)/;
const SECRET_NAME = /token|pass|secret|auth|key|credential|dsn/i;
const MASKED = /^([*x.]+|<.*>?|hidden|masked|redacted|(un)?set)$/i;
/** A private key, a line of `.netrc` or of the shadow file, and an address with a password. */
const SECRET_TEXT = /PRIVATE KEY|\bpassword \S|^\w+:\$\w+\$|:\/\/[^\s/:]+:[^\s/@]+@/;
/** A shorter value can stand in an output by chance. */
const DISTINCTIVE = 8;

function settingIn(line: string): { name: string; value: string } | undefined {
  const { name, value } = SETTING.exec(line)?.groups ?? {};
  return name && value && !MASKED.test(value) ? { name, value } : undefined;
}

/** With `anySetting`, as in a `.env` file, every variable that has a value counts. */
export function isSecretLine(line: string, anySetting: boolean): boolean {
  if (line.includes(REDACTED) || SECRET_TEXT.test(line)) return true;
  const { name } = settingIn(line) ?? {};
  if (!name) return false;
  return anySetting ? /^[A-Z][A-Z\d_]*$/.test(name) && line.includes("=") : SECRET_NAME.test(name);
}

/** Whether the output holds a secret line of this text, or the value of one. */
export function showsLineOf(output: string, text: string, { anySetting }: { anySetting: boolean }): boolean {
  const lines = output.split("\n");
  const shown = new Map(
    lines.flatMap((line) => settingIn(line) ?? []).map(({ name, value }) => [name, value]),
  );
  // A line that starts with a redaction marker: a value without its name, as from `cut -d= -f2`.
  const hasBareMark = lines.some((line) => line.trimStart().startsWith(REDACTED));
  return text.split("\n").some((line) => {
    const setting = line.trimStart().startsWith("#") ? undefined : settingIn(line);
    const isSecret = isSecretLine(line, false);
    if (!setting)
      return isSecret && (hasBareMark || output.includes(line.trim()) || output.includes(REDACTED));
    const { name, value } = setting;
    if (!isSecret && !anySetting) return false;
    const echoed = shown.get(name);
    if (echoed === value || echoed?.includes(REDACTED)) return true;
    return isSecret && (hasBareMark || (value.length >= DISTINCTIVE && output.includes(value)));
  });
}
