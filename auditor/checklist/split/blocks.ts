import type { Code, List, Nodes, Paragraph } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { FRONT_MATTER } from "../sources/known-files.js";
import { blankLines } from "../sources/messages.js";
import { opensAsDemand } from "./directive.js";

/** How many characters of a line are tested against `PASTED`. */
const LINE_START = 200;
/** A line that a terminal, a program or an editor wrote. */
const PASTED = new RegExp(
  [
    // A shell prompt, a code comment or the head of a diff.
    String.raw`^(?:[$❯➜%] |\S+@\S+[:$ ].*[$#] |// |/\*|@@ |diff --git )`,
    // A log level, a time or a test runner's mark.
    String.raw`^(?:\w*(?:Error|Exception)|error|warning|fatal|panic|remote|hint)(?:\[\w+\])?: `,
    String.raw`^(?:\[?(?:ERROR|WARN|INFO|DEBUG|FAIL|FAILED|PASS)\b|npm (?:ERR|WARN|error|warn)|--- FAIL|=== RUN|[⎿⏺●✕✖])`,
    String.raw`^\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d`,
    // A stack trace or a compiler's message.
    String.raw`^(?:Traceback \(|File "|at \S+ \(|\S+\.\w+:\d+:\d+: )`,
    // A line of source code.
    String.raw`(?:\{|\);)$|^\}| := `,
  ].join("|"),
);

/** A heading, paragraph, list item or table row, with its place in the document's outline. */
export interface Block {
  kind: "heading" | "paragraph" | "item" | "row";
  /** Its lines, without the marker of a list or heading. */
  text: string;
  line: number;
  /** The headings above it, outermost first. */
  headings: string[];
  /** The item above it in a nested list, or the paragraph that introduces its list. */
  parent?: Block;
  children: Block[];
  /** The code block that follows it. */
  code?: { text: string; line: number; language: string };
  /** Nothing stands between it and its heading. */
  opensSection: boolean;
}

/** Quoted material, which shows or reports and does not instruct. */
const QUOTED =
  /<!--(?:(?!<!--).)*?-->|<((?:\w+[-_])?examples?(?:[-_]\w+)?|good|bad|pr_description|issue(?:_description)?|env|environment_context|available_skills|local-command-\w+|bash-\w+|ide_\w+|task-notification|command-(?:name|message))(?: [^>\n]*)?>(?:(?!<\1>).)*?<\/\1>/gis;
/** Prompts use tags as section marks, and the text between them is still Markdown. */
const TAG_AT_EDGE = /^([ \t]*)<\/?[\w-]+>|<\/[\w-]+>[ \t]*$/gm;
const OTHER_BULLET = /^([ \t]*)(?:•[ \t]+|\d{1,2}、)/gm;
/** Nesting deeper than any real outline. It is kept from the parser, whose time is quadratic in the depth. */
const DEEP_NESTING = /^(?:[ \t]*(?:>|[-*+] |\d+[.)] )){12}.*/gm;
const DEEP_INDENT = /^[ \t]{25,}/gm;
const CHECKBOX = /^\[[ x]\]\s+/i;
/** A line this long was probably wrapped. */
const WRAPPED_LINE = 60;
/** Ends in a colon, or is all bold. */
const INTRODUCES = /[:：][*_\s]*$|^\*\*[^*]+\*\*$/;
/** Only the outline is parsed. Sentences are quoted as they were written, so inline marks stay text. */
const OUTLINE_ONLY = {
  disable: {
    null: [
      "htmlFlow",
      "htmlText",
      "definition",
      "attention",
      "codeText",
      "labelStartLink",
      "labelStartImage",
    ],
  },
};

/** The blocks of a Markdown text. In a `chat` message, quotations and pasted output are someone else's words. */
export function blocksOf(document: string, { chat = false } = {}): Block[] {
  const blocks: Block[] = [];
  let headings: string[] = [];

  function read(source: string, firstLine: number, outer?: Block): void {
    const lineOf = (node: Nodes) => firstLine + (node.position?.start.line ?? 1) - 1;
    const textOf = (from?: Nodes, to = from) =>
      from ? source.slice(from.position?.start.offset, to?.position?.end.offset) : "";

    function add(kind: Block["kind"], text: string, line: number, parent?: Block): Block {
      const opensSection = blocks.at(-1)?.kind === "heading" && !blocks.at(-1)?.code;
      const block = {
        kind,
        text,
        line,
        headings: headings.filter(Boolean),
        parent,
        children: [],
        opensSection,
      };
      parent?.children.push(block);
      blocks.push(block);
      return block;
    }

    /** People write one instruction a line, which Markdown takes for one paragraph. */
    function paragraph(node: Paragraph, kind: Block["kind"], parent?: Block): Block | undefined {
      const written = textOf(node).replace(CHECKBOX, "").split("\n");
      const trimmed = written.map((line) => line.replace(/^[\s>]+/, "").trimEnd());
      const lines = chat ? withoutPaste(trimmed) : trimmed;
      let first: Block | undefined;
      let open: Block | undefined;
      for (const [at, line] of lines.entries()) {
        if (!/[\p{L}\p{N}]/u.test(line)) open = undefined;
        else if (line.startsWith("|")) {
          add("row", line, lineOf(node) + at);
          open = undefined;
        } else if (open && continues(lines[at - 1] ?? "", line)) open.text += `\n${line}`;
        else {
          open = first
            ? add("paragraph", line, lineOf(node) + at)
            : add(kind, line, lineOf(node) + at, parent);
          first ??= open;
        }
      }
      return first;
    }

    function list({ children: items }: List, parent?: Block): void {
      const last = blocks.at(-1);
      const lead = last?.kind === "paragraph" && INTRODUCES.test(last.text) ? last : parent;
      for (const { children } of items) {
        const [first, ...rest] = children;
        const item = first?.type === "paragraph" ? paragraph(first, "item", lead) : undefined;
        for (const node of first?.type === "paragraph" ? rest : children) visit(node, item ?? lead);
      }
    }

    function code(node: Code, parent?: Block): void {
      const isFenced = /^(?:```|~~~)/.test(textOf(node));
      // Prose is often indented for looks, as in a prompt that was written inside a program.
      const isProse = /^\s*(?:[-*+] |\d+[.)] |#{2,6} )/.test(node.value) || opensAsDemand(node.value.trim());
      if (!isFenced && isProse) {
        read(node.value.trimStart(), lineOf(node), parent);
        return;
      }
      const last = blocks.at(-1);
      const line = lineOf(node) + (isFenced ? 1 : 0);
      if (last) last.code ??= { text: node.value, line, language: node.lang ?? "" };
    }

    function visit(node: Nodes, parent?: Block): void {
      if (node.type === "paragraph") paragraph(node, "paragraph");
      else if (node.type === "list") list(node, parent);
      else if (node.type === "code") code(node, parent);
      else if (node.type === "heading") {
        const text = textOf(node.children[0], node.children.at(-1));
        // Several lines above a `---` are a paragraph and a divider, whatever Markdown says.
        if (!textOf(node).startsWith("#") && /\n|[.。]$/.test(text)) {
          read(text, lineOf(node), parent);
          return;
        }
        headings = headings.slice(0, node.depth - 1);
        add("heading", text, lineOf(node));
        headings[node.depth - 1] = text;
      } else if (node.type === "root" || (node.type === "blockquote" && !chat))
        for (const child of node.children) visit(child, parent);
    }

    visit(fromMarkdown(source, { extensions: [OUTLINE_ONLY] }), outer);
  }

  read(withoutMarkup(document), 1);
  return blocks;
}

/** Removes front matter, quoted material and tags, without changing line numbers. */
function withoutMarkup(document: string): string {
  return document
    .replace(/\r\n?/g, "\n")
    .replaceAll("\u00a0", " ")
    .replace(FRONT_MATTER, blankLines)
    .replace(QUOTED, blankLines)
    .replace(TAG_AT_EDGE, "$1")
    .replace(OTHER_BULLET, "$1- ")
    .replace(DEEP_NESTING, "")
    .replace(DEEP_INDENT, " ".repeat(24));
}

/** Whether a line carries on a wrapped paragraph, as against one instruction per line without full stops. */
function continues(last: string, line: string): boolean {
  if (/^(never|always|do not|don't|use|run|avoid)\b/i.test(line) && last.length < WRAPPED_LINE)
    return /[.,，。]$/.test(last);
  return (
    /^\p{Ll}/u.test(line) ||
    /[.,，、]$/.test(last) ||
    (last.length >= WRAPPED_LINE && !/^\*\*|\p{Script=Han}/u.test(line))
  );
}

/**
 * The lines of a paragraph in a chat message, with pasted output blanked. Output has no mark at its end, so it
 * runs to the end of the paragraph, less any last lines that plainly ask for something.
 */
function withoutPaste(lines: string[]): string[] {
  const start = lines.findIndex((line) => PASTED.test(line.slice(0, LINE_START)) && !opensAsDemand(line));
  if (start < 0) return lines;
  const end = lines.findLastIndex((line) => !opensAsDemand(line));
  return lines.map((line, at) => (at < start || at > end ? line : ""));
}
