import { Document, isMap } from "yaml";
import type { Rule } from "../../rules/schema.js";
import { printable } from "../../util/text.js";

const HEADER = "Edit freely, then pass this file to --rules. A `judge` rule needs --judges.";

/** A rule file for a person to edit. `compiled` holds the ids of the rules that a model wrote. */
export function toYaml(
  rules: Rule[],
  compiled = new Set<string>(),
  header = HEADER,
  packs?: readonly string[],
): string {
  // The words and what is checked come first, and the bookkeeping last.
  const ordered = rules.map(({ id, text, name, source, origin, ...body }) => ({
    id,
    text,
    ...body,
    name,
    source,
    origin,
  }));
  const document = new Document(
    { packs, rules: ordered.map(withPrintableText) },
    { aliasDuplicateObjects: false },
  );
  document.commentBefore = header.replace(/^/gm, " ");
  for (const [at, rule] of rules.entries()) {
    const node = document.getIn(["rules", at]);
    if (!isMap(node)) continue;
    for (const { value } of node.items) if (isMap(value)) value.flow = true;
    node.spaceBefore = at > 0;
    if (compiled.has(rule.id))
      node.commentBefore = " Compiled by a model. Its examples hold; check it against its text.";
  }
  return document.toString({ lineWidth: 0 });
}

/** Makes a rule's text safe to print, since it comes from the record and may go to a terminal. */
function withPrintableText(rule: Rule): Rule {
  return JSON.parse(JSON.stringify(rule), (_, value) =>
    typeof value === "string" ? printable(value) : value,
  );
}
