import type { Action } from "../../catalog/tools/actions.js";
import type { FilePatch, Hunk } from "../../catalog/tools/patch.js";
import { type Contents, EDITED, type Effect, onPaths, type Place, textContents } from "./effect.js";

export function editContents({ oldText, newText, all, lines }: Action & { kind: "edit" }): Contents {
  if (newText === undefined) return EDITED;
  if (lines) return { is: "edited", apply: (before) => replaceLines(before, lines, newText) };
  if (oldText === undefined) return EDITED;
  if (oldText === "") return { is: "text", text: newText };
  return {
    is: "edited",
    apply(before) {
      if (!before.includes(oldText)) return undefined;
      return all ? before.split(oldText).join(newText) : before.replace(oldText, () => newText);
    },
    revert: (after) => (all ? undefined : replaceOnly(after, newText, oldText)),
  };
}

export function patchEffects(files: FilePatch[], place: Place): Effect[] {
  return files.flatMap(({ path, change, hunks, movedTo }) => {
    if (change === "delete") return onPaths("delete", [path], place);
    if (change === "add") {
      const contents = textContents(hunks.map((hunk) => hunk.newText).join(""));
      return onPaths("write", [path], place, { created: true, contents });
    }
    const contents: Contents = {
      is: "edited",
      apply: (before) => applyHunks(before, hunks),
      revert: (after) => revertHunks(after, hunks),
    };
    const effects = onPaths("write", [path], place, { contents });
    const [from, to] = [place.resolve(path), movedTo && place.resolve(movedTo)];
    return from && to ? [...effects, { kind: "rename", path: from, to }] : effects;
  });
}

function replaceLines(text: string, [first, last]: [number, number], replacement: string): string {
  const lines = text.replace(/\n$/, "").split("\n");
  const count = (last < 0 ? lines.length : last) - first + 1;
  lines.splice(first - 1, count, replacement.replace(/\n$/, ""));
  return `${lines.join("\n")}\n`;
}

/**
 * Replaces `from` with `to`. Undefined unless `from` occurs exactly once, since the place would be a guess.
 */
function replaceOnly(text: string, from: string, to: string): string | undefined {
  const parts = from ? text.split(from) : [];
  return parts.length === 2 ? parts.join(to) : undefined;
}

function applyHunks(before: string, hunks: Hunk[]): string | undefined {
  if (hunks.length === 0) return undefined;
  // The leading newline lets every match start at the start of a line.
  const text = `\n${before}`;
  let after = "";
  let done = 0;
  for (const { oldText, newText, anchor, line } of hunks) {
    const stated = line ? text.split("\n", oldText ? line : line + 1).join("\n").length : undefined;
    let at = text.indexOf(`\n${oldText}`, Math.max(done - 1, anchor ? text.indexOf(anchor, done) : 0));
    if (stated !== undefined && stated >= done - 1 && text.startsWith(`\n${oldText}`, stated)) at = stated;
    else if (!oldText) at = line === 0 ? 0 : text.length - 1;
    if (at < 0) return undefined;
    after += text.slice(done, at + 1) + newText;
    done = at + 1 + oldText.length;
  }
  return (after + text.slice(done)).slice(1);
}

function revertHunks(after: string, hunks: Hunk[]): string | undefined {
  let text = hunks.length > 0 ? after : undefined;
  for (const { oldText, newText } of hunks) text &&= replaceOnly(text, newText, oldText);
  return text;
}
