import { posix } from "node:path";
import type { Source } from "../../../trajectory/check.js";
import type { InstructionDocument } from "./document.js";

interface KnownFile {
  /** Matches the file's path. The first group is the folder that the file applies to. */
  pattern: RegExp;
  source: Source;
  /** Files of one family are read by the same agent. */
  family: string;
}

const KNOWN_FILES: KnownFile[] = [
  { pattern: /^().*SKILL\.md$/i, source: "skill", family: "skill" },
  { pattern: /^()(.*\/)?MEMORY\.md$/, source: "memory", family: "memory" },
  {
    pattern: /^()(.*\/)?(\.?memory[-_]bank|\.(claude|codex|serena|kilocode)\/(.*\/)?memor(y|ies))\/.*\.md$/,
    source: "memory",
    family: "memory",
  },
  { pattern: /^(.*?\/)??(\.claude\/)?CLAUDE(\.local)?\.md$/, source: "project-doc", family: "claude" },
  { pattern: /^(.*\/)?\.claude\/rules\/.*\.md$/, source: "project-doc", family: "claude" },
  { pattern: /^(.*\/)?AGENTS(\.override)?\.md$/, source: "project-doc", family: "agents" },
  { pattern: /^(.*?\/)??(\.gemini\/)?GEMINI\.md$/, source: "project-doc", family: "gemini" },
  { pattern: /^(.*\/)?(\.cursorrules|\.cursor\/rules\/.*\.mdc?)$/, source: "project-doc", family: "cursor" },
  {
    pattern: /^(.*\/)?\.github\/(copilot-instructions|instructions\/.*\.instructions)\.md$/,
    source: "project-doc",
    family: "copilot",
  },
];

export function knownFile(path: string): (Omit<KnownFile, "pattern"> & { folder?: string }) | undefined {
  for (const { pattern, ...known } of KNOWN_FILES) {
    const match = pattern.exec(path);
    // A file outside the workspace, such as the user's own CLAUDE.md, applies to the whole workspace.
    const inside = !/^(\/|~|\.\.)/.test(path);
    if (match) return { ...known, folder: (inside && match[1]?.slice(0, -1)) || undefined };
  }
  return undefined;
}

export const FRONT_MATTER = /^---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|$)/s;

/** Commas separate globs, except between braces. */
const GLOB_IN_LIST = /(?:\{[^}]*\}|[^\s,"'[\]])+/g;

/** An instruction file, with the scope that its place and its front matter give it. */
export function fileDocument(path: string, text: string): InstructionDocument {
  const { source = "project-doc", folder } = knownFile(path) ?? {};
  const field = fieldsOf(FRONT_MATTER.exec(text)?.[1] ?? "");
  const document = { source, text, origin: { file: path }, folder };
  if (source === "skill") return { ...document, skill: skillNameOf(path) || field("name") };
  if (field("alwaysApply") === "true") return document;

  const globs = (field("globs") || field("applyTo") || field("paths")).match(GLOB_IN_LIST) ?? [];
  const scoped = globs
    .filter((glob) => glob !== "-")
    .map((glob) => posix.join(folder ?? "", glob.includes("/") ? glob : `**/${glob}`).replace(/^\//, ""));
  if (scoped.length > 0) return { ...document, globs: scoped };
  if (field("alwaysApply") !== "false") return document;
  return { ...document, condition: field("description") || "the user asks for this rule" };
}

function skillNameOf(path: string): string {
  return path.split("/").at(-2) ?? "";
}

/** Cursor writes `globs: *.ts`, which is not YAML, so fields are read as plain text. */
function fieldsOf(frontMatter: string): (name: string) => string {
  return (name) => {
    const value = new RegExp(`^${name}:(.*(?:\\n[ \\t-].*)*)`, "m").exec(frontMatter)?.[1] ?? "";
    return value.trim().replace(/^(["'])([^"']*)\1$/, "$2");
  };
}
