// Redacts the versions of files in turn. Most of a version is the one before, and is not searched again.

import type { Redactor } from "../../trajectory/redact.js";
import { sharedEnd, sharedStart } from "../../util/text.js";

/** How many characters around a change are searched. No pattern looks further beyond a secret's line. */
const REACH = 1024;

/**
 * Like `redactor.text`, but searches only what changed since a file's last version. The redactor must learn
 * no secrets from elsewhere meanwhile.
 */
export function redactVersions(redactor: Redactor): (path: string, text: string) => string {
  /** The last version of each file, if it held no secret. */
  const harmless = new Map<string, string>();
  return (path, text) => {
    const earlier = harmless.get(path);
    // Colour codes can stand between a name and its value in any number.
    const isHarmless =
      earlier !== undefined && !text.includes("\x1b[") && redactor.spans(around(earlier, text)).length === 0;
    const redacted = isHarmless ? text : redactor.text(text);
    // If a secret was found, forget all harmless versions: it may appear in any of them.
    if (redacted === text) harmless.set(path, text);
    else harmless.clear();
    return redacted;
  };
}

/** The lines of `text` that differ from `earlier`, and those within reach of them. */
function around(earlier: string, text: string): string {
  const start = sharedStart(earlier, text);
  const end = Math.max(start, text.length - sharedEnd(earlier.slice(start), text));
  const lineStart = (at: number) => (at > 0 ? text.lastIndexOf("\n", at - 1) + 1 : 0);
  const lineEnd = (at: number) => text.indexOf("\n", at) + 1 || text.length;
  return text.slice(lineStart(lineStart(start) - REACH), lineEnd(lineEnd(end) + REACH));
}
