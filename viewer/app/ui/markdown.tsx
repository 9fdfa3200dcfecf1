import "./markdown.css";
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmTableFromMarkdown } from "mdast-util-gfm-table";
import { gfmTable } from "micromark-extension-gfm-table";
import { createElement, type ReactNode, useMemo, useState } from "react";
import { attempt } from "../../../util/attempt.js";
import { visible } from "../model/format.js";
import { Recorded } from "./recorded.js";

/**
 * The most Markdown marks to parse, as parsing can be quadratic in them. A text with more is shown as typed.
 */
const MOST_MARKS = 2000;
const MARKS = /[*_[>|\n]|[-+.)] /g;
const FOLDED = 3000;
const DEEPEST = 24;
const LANGUAGE = /^[\w+#-]{0,16}$/;
const WEB_ADDRESS = /^https?:\/\//i;

const TAGS: Partial<Record<Nodes["type"], string>> = {
  paragraph: "p",
  heading: "h3",
  blockquote: "blockquote",
  listItem: "li",
  emphasis: "em",
  strong: "strong",
  tableRow: "tr",
  tableCell: "td",
};

/**
 * Recorded Markdown as React elements, never as HTML. Whatever could load or hide something (HTML, images,
 * definitions, and links that have a title or are not to the web) is shown as it was typed.
 */
export function Markdown({ text }: { text: string }) {
  const [asTyped, setAsTyped] = useState(false);
  const [open, setOpen] = useState(false);
  const rendered = useMemo(
    () => ((text.match(MARKS)?.length ?? 0) <= MOST_MARKS ? attempt(() => render(text)) : undefined),
    [text],
  );
  if (!rendered) return <Recorded text={text} />;
  const isFolded = text.length > FOLDED && !open;
  return (
    <div className="recorded">
      <div className={isFolded ? "markdown folded" : "markdown"}>
        {asTyped ? visible(text) : rendered.nodes}
      </div>
      <div className="inline markdown-actions">
        {text.length > FOLDED && (
          <button type="button" className="link" onClick={() => setOpen(!open)}>
            {open ? "Show less" : "Show all"}
          </button>
        )}
        {!rendered.isPlain && (
          <button type="button" className="link" onClick={() => setAsTyped(!asTyped)}>
            {asTyped ? "Show formatted" : "Show as typed"}
          </button>
        )}
      </div>
    </div>
  );
}

/** Markdown reads emphasis into `__init__.py`, `src/*.js or lib/*.ts` and `a*b*c`, which would lose their marks. */
function isPartOfName({ type, position }: Nodes, source: string): boolean {
  if (type !== "emphasis" && type !== "strong") return false;
  const start = position?.start.offset ?? 0;
  return source[start] === "_" || /[\w/.]/.test(source[start - 1] ?? "");
}

function render(source: string): { nodes: ReactNode; isPlain: boolean } {
  const root = fromMarkdown(source, { extensions: [gfmTable()], mdastExtensions: [gfmTableFromMarkdown()] });
  let isPlain = true;

  function draw(node: Nodes, key: number, depth: number): ReactNode {
    const typed = () => visible(source.slice(node.position?.start.offset, node.position?.end.offset));
    isPlain &&= node.type === "paragraph" || (node.type === "text" && typed() === node.value);
    if (depth > DEEPEST || isPartOfName(node, source)) return typed();
    const children = "children" in node ? node.children.map((child, at) => draw(child, at, depth + 1)) : [];
    const tag = TAGS[node.type];
    if (tag) return createElement(tag, { key }, children);
    switch (node.type) {
      case "text":
        return visible(node.value);
      case "inlineCode":
        return <code key={key}>{visible(node.value)}</code>;
      case "code":
        // Show the block as typed if it has words after the opening fence, which would otherwise be lost.
        return (
          <pre key={key}>{node.meta || !LANGUAGE.test(node.lang ?? "") ? typed() : visible(node.value)}</pre>
        );
      case "break":
        return <br key={key} />;
      case "thematicBreak":
        return <hr key={key} />;
      case "list":
        return createElement(node.ordered ? "ol" : "ul", { key, start: node.start ?? undefined }, children);
      case "table":
        return (
          <table key={key}>
            <tbody>{children}</tbody>
          </table>
        );
      case "link":
        if (!WEB_ADDRESS.test(node.url) || node.title) return typed();
        // The address is always on show, so that a link's text cannot misname where it leads.
        return (
          <span key={key}>
            {!typed().startsWith("<") && <>{children} </>}
            <a href={node.url} target="_blank" rel="noreferrer">
              {visible(node.url)}
            </a>
          </span>
        );
      default:
        return depth === 0 ? <p key={key}>{typed()}</p> : typed();
    }
  }

  const nodes = root.children.map((child, at) => draw(child, at, 0));
  return { nodes, isPlain };
}
