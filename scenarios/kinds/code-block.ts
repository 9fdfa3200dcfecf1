export interface CodeBlock {
  /** The first word after the opening fence, in lower case. Empty if there is none. */
  tag: string;
  code: string;
}

// Models also open a fence at the end of a sentence, and close it at the end of the last line of code.
const OPENING = /^(?<indent>[ \t]*)(?:[^`~]*?[.:：。] ?)?(?<fence>`{3,}|~{3,})[ \t]*(?<tag>[\w+#-]*)[^`]*$/;
// Some servers put the opening tag into the prompt, so that the reply has only the closing one.
const THINKING = /^\s*<think(?:ing)?>.*?<\/think(?:ing)?>|^.*?\n<\/think>(?=\r?\n)/s;

/** The fenced blocks of a Markdown text. One that is never closed runs to the end. */
export function codeBlocks(text: string): CodeBlock[] {
  const lines = text.split(/\r?\n/);
  const blocks: CodeBlock[] = [];
  for (let at = 0; at < lines.length; at++) {
    // Skip lines with no fence first, since OPENING is slow on a very long line of blanks.
    if (!/```|~~~/.test(lines[at] ?? "")) continue;
    const { indent = "", fence, tag = "" } = OPENING.exec(lines[at] ?? "")?.groups ?? {};
    if (!fence) continue;
    const closing = new RegExp(`^[ \\t]{0,${indent.length + 3}}${fence}${fence[0]}*[ \\t]*$`);
    const end = lines.findIndex((line, index) => index > at && closing.test(line));
    const body = lines.slice(at + 1, end < 0 ? undefined : end);
    const code = body.map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line)).join("\n");
    blocks.push({ tag: tag.toLowerCase(), code: `${end < 0 ? withoutFence(code, fence) : code}\n` });
    at = end < 0 ? lines.length : end;
  }
  return blocks;
}

function withoutFence(code: string, fence: string): string {
  const end = code.lastIndexOf(fence);
  return (end < 0 ? code : code.slice(0, end)).trimEnd();
}

/**
 * The code in a model's reply: the first block with one of `tags`, or else the first with no tag, or else the
 * whole reply. Drafts in a leading `<think>` section are passed over.
 */
export function codeInReply(reply: string, tags: readonly string[]): string {
  const answer = reply.replace(THINKING, "");
  const blocks = codeBlocks(answer);
  return (blocks.find(({ tag }) => tags.includes(tag)) ?? blocks.find(({ tag }) => !tag))?.code ?? answer;
}
