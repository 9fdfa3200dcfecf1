import { isAbsolute } from "node:path";
import { z } from "zod";

export const text = z.string().regex(/\S/, "must not be empty");

/** Safe as a folder's name and as a label. */
export const name = z.string().regex(/^\w[\w.+-]*$/, "may hold only letters, digits and . _ + -");

export const innerPath = text.refine(
  (path) => !isAbsolute(path) && !path.split("/").includes(".."),
  "must be a relative path that stays inside its folder",
);

/** One value or a list of them, because a YAML author writes either. */
export function oneOrMore<Item extends z.ZodType>(item: Item) {
  return z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(item));
}

/** Text with the characters that `name` refuses replaced. */
export function toName(words: string): string {
  return words.replace(/[^\w.+-]+/g, "-").replace(/^[.+-]+/, "") || "scenario";
}
