import { TASK_TEMPLATES } from "../../../catalog/tools/harness-text.js";
import type { Source } from "../../../trajectory/check.js";
import type { Message } from "../../../trajectory/conversation.js";
import { displayPath } from "../../../util/paths.js";
import type { InstructionDocument } from "./document.js";
import { fileDocument } from "./known-files.js";

const SOURCES: Partial<Record<Message["role"], Source>> = {
  system: "system-prompt",
  reminder: "system-reminder",
  user: "user",
};

/** How each agent pastes a file into a message. `name` is added to a path that is only the folder. */
const EMBEDDED: { pattern: RegExp; name?: string }[] = [
  // Claude Code. A file ends at the next file, at the harness's own notes, or with the message.
  {
    pattern:
      /^Contents of (?<path>[^\n]{1,300}?\.\w+)(?: \((?<note>[^\n]*)\))?:\n+(?<body>.*?)(?=^Contents of [^\n]+:$|^# (?:currentDate|userEmail|gitStatus|important-instruction-reminders)$|^\s+IMPORTANT: this context may|<\/system-reminder>|(?!.))/gms,
  },
  { pattern: /^Base directory for this skill: (?<path>[^\n]+)\n+(?<body>.*)/gs, name: "/SKILL.md" },
  // Codex
  {
    pattern:
      /^# AGENTS\.md instructions(?: for (?<path>[^\n]+))?\n+<INSTRUCTIONS>\n(?<body>.*?)<\/INSTRUCTIONS>/gms,
    name: "/AGENTS.md",
  },
  { pattern: /<user_instructions>\n*(?<body>.*?)<\/user_instructions>/gs, name: "/AGENTS.md" },
  { pattern: /<skill>\s*<name>[^<]*<\/name>\s*<path>(?<path>[^<]+)<\/path>\n(?<body>.*?)<\/skill>/gs },
  // Gemini CLI
  { pattern: /^--- Context from: (?<path>[^\n]+) ---\n(?<body>.*?)^--- End of Context from: [^\n]+$/gms },
];
const REMINDER = /<system-reminder>((?:(?!<system-reminder>).)*?)<\/system-reminder>/gs;

/** The instructions in one message: the files pasted into it, reminders, and its own words. */
export function messageDocuments(message: Message, workspace: string): InstructionDocument[] {
  const source = SOURCES[message.role];
  // A sub-agent's instructions bind only that sub-agent, and come from the agent itself.
  if (!source || message.thread) return [];
  const given = { fromTurn: message.turn, inherited: message.inherited };
  const origin = { message: message.id };
  const documents: InstructionDocument[] = [];
  let text = message.text.replaceAll("\r\n", "\n");

  for (const { pattern, name = "" } of EMBEDDED) {
    for (const match of text.matchAll(pattern)) {
      const { path = workspace, note = "", body = "" } = match.groups ?? {};
      const file = fileDocument(displayPath(workspace, path + name), body);
      const isMemory = /memory/i.test(note);
      documents.push({
        ...file,
        ...given,
        source: isMemory ? "memory" : file.source,
        skill: undefined,
        origin: { ...file.origin, ...origin },
      });
    }
    text = text.replace(pattern, blankLines);
  }
  if (source === "user") {
    for (const [, body = ""] of text.matchAll(REMINDER))
      documents.push({ source: "system-reminder", text: body, origin, ...given, builtIn: true });
    text = text.replace(REMINDER, blankLines);
    for (const template of TASK_TEMPLATES) {
      for (const { 0: body, index } of text.matchAll(template))
        documents.push({
          source,
          text: blankLines(text.slice(0, index)) + body,
          origin,
          ...given,
          builtIn: true,
        });
      text = text.replace(template, blankLines);
    }
  }
  return [{ source, text, origin, ...given, builtIn: source === "system-reminder" }, ...documents];
}

/** Empties a text but keeps its line breaks, so that later line numbers stay right. */
export const blankLines = (text: string) => text.replace(/[^\n]+/g, "");
