import { readFileSync } from "node:fs";
import { packagePath } from "../util/package.js";

/** The code blocks of a page of the manual in one language, or only those under the given headings. */
export function blocksOf(page: string, language: string, headings?: string[]): string[] {
  const text = readFileSync(packagePath(page), "utf8")
    .split(/^## /m)
    .filter((section) => headings?.includes(section.split("\n")[0]) ?? true)
    .join("");
  return [...text.matchAll(/^```(\w*)\n(.*?)^```/gms)]
    .filter(([, tag]) => tag === language)
    .map(([, , code]) => code);
}

/** The lines of a page's `sh` blocks, without their comments. */
export const commandsOf = (page: string, headings?: string[]) =>
  blocksOf(page, "sh", headings).flatMap((block) =>
    block
      .replaceAll("\\\n", "")
      .replace(/ +# .*/g, "")
      .trim()
      .split("\n"),
  );
