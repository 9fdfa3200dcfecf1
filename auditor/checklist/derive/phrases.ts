import type { Rule } from "../../../rules/schema.js";
import type { InstructionDocument, ProjectFiles } from "../sources/document.js";

export type RuleBody = Pick<
  Rule,
  "name" | "when" | "after" | "forbid" | "only" | "require" | "order" | "except"
>;

export interface Setting {
  document: InstructionDocument;
  /** The sentence with its neighbours and the items below it. */
  passage: string;
  files: Pick<ProjectFiles, "exists">;
}

/** One way to word an instruction. The pattern must account for the whole sentence. */
export interface Phrasing {
  pattern: RegExp;
  /**
   * The rules for the pattern's named groups. Undefined if a group is not understood, such as an unknown
   * path.
   */
  rules(parts: Record<string, string | undefined>, setting: Setting): RuleBody | RuleBody[] | undefined;
}

export const whole = (source: string) => new RegExp(`^(?:${source})$`, "i");

/** A comma or a conjunction with an even number of backticks after it, and so not inside code. */
const SEPARATOR = /(?:,? (?:and|or|nor) |, ?)(?=(?:[^`]*`[^`]*`)*[^`]*$)/i;

/** "a, b or c" as its items, each read by `parse`. Undefined unless every item is understood. */
export function each<Item>(
  list: string | undefined,
  parse: (item: string) => Item | undefined,
): Item[] | undefined {
  const items = (list ?? "").split(SEPARATOR).map((item) => parse(item.trim()));
  return items.every((item) => item !== undefined) ? items : undefined;
}

/** What stands between quotes or backticks. Undefined without them. */
export const unquote = (text: string) => /^([`"'])([^`]+)\1$/.exec(text)?.[2];

export const oneOrList = (values: string[]) => (values.length === 1 ? (values[0] ?? "") : values);
