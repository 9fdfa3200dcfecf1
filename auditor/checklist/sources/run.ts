import { posix } from "node:path";
import { bringsOwnPrompt } from "../../../agents/list.js";
import { actionsOf, commandOf } from "../../../catalog/tools/actions.js";
import { isBuiltInPrompt } from "../../../catalog/tools/harness-text.js";
import { conversationFacts } from "../../../rules/engine/facts/conversation.js";
import type { ToolCall } from "../../../trajectory/conversation.js";
import type { RunReader } from "../../../trajectory/reader.js";
import type { Run } from "../../../trajectory/run.js";
import { displayPath } from "../../../util/paths.js";
import type { Instructions } from "./disk.js";
import type { InstructionDocument, ProjectFiles } from "./document.js";
import { fileDocument, knownFile } from "./known-files.js";
import { messageDocuments } from "./messages.js";
import { projectDocuments, startingFiles } from "./project.js";

const PRINTS_ONE_FILE = /^(?:cat|sed -n \S+) +["']?([^\s"';|&<>]+)["']?$/;
const LINE_NUMBERS = /^ *\d+(→|\t)/gm;

/** Everything that told the agent of this run what to do. */
export function instructionsOfRun(reader: RunReader, earlier: RunReader[] = []): Instructions {
  const files = startingFiles(reader);
  const said = conversationDocuments(reader, earlier).map((document) => withExactLines(document, files));
  const shown = [...said, ...reader.calls().flatMap((call) => openedBy(call, reader, files))];
  const documents = [...shown, ...unshownDocuments(reader, files, shown), ...toolDocuments(reader)];
  return { documents, files };
}

function conversationDocuments(reader: RunReader, earlier: RunReader[]): InstructionDocument[] {
  const { workspace, task } = reader.run;
  const own = withBuiltInPrompt(
    reader.messages().flatMap((message) => messageDocuments(message, workspace)),
    reader.run,
  );
  // Only user messages are taken from earlier runs, as compaction may have dropped them. The system prompt
  // and project files are sent again in each run.
  const history = earlier
    .flatMap((past) => past.messages().flatMap((message) => messageDocuments(message, workspace)))
    .filter(({ source }) => source === "user")
    .map((document) => ({ ...document, origin: {}, inherited: true }));
  const hasPrompt = own.some(({ source }) => source === "user");
  const fromTask: InstructionDocument[] =
    task && !hasPrompt ? [{ source: "user", text: task, origin: {} }] : [];
  return [...own, ...history, ...fromTask];
}

/** Marks a harness's system prompt. What the user added to it on the command line stays theirs. */
function withBuiltInPrompt(
  documents: InstructionDocument[],
  { agent, command = [] }: Run,
): InstructionDocument[] {
  const prompts = documents.filter(({ source }) => source === "system-prompt");
  if (!bringsOwnPrompt(agent) && !prompts.some(({ text }) => isBuiltInPrompt(text))) return documents;
  const phrases = command
    .map((word) => word.replace(/^[\w-]+=/, "").trim())
    .filter((word) => /\s/.test(word));
  return documents.flatMap((document) => {
    if (!prompts.includes(document)) return [document];
    // Match whole lines, since a prompt such as "run the tests" may also occur inside the harness's own
    // prose.
    const added = phrases.filter((phrase) => `\n${document.text}\n`.includes(`\n${phrase}\n`));
    return [...added.map((text) => ({ ...document, text })), { ...document, builtIn: true }];
  });
}

/** Agents drop front matter and comments when they paste a file. The file itself has the true lines. */
function withExactLines(document: InstructionDocument, files: ProjectFiles): InstructionDocument {
  const { file } = document.origin;
  const text = file && files.read(file);
  if (!text || !document.text.split("\n").every((line) => text.includes(line.trim()))) return document;
  return { ...document, text, globs: fileDocument(file, text).globs };
}

/** An instruction file that the agent opened for itself applies from then on. */
function openedBy(call: ToolCall, reader: RunReader, files: ProjectFiles): InstructionDocument[] {
  const { workspace } = reader.run;
  const read = actionsOf(call).find((action) => action.kind === "read")?.path;
  const named = read ?? PRINTS_ONE_FILE.exec(commandOf(call)?.trim() ?? "")?.[1];
  const path = named && displayPath(workspace, posix.resolve(workspace, named));
  const result = reader.result(call.id);
  if (!path || !knownFile(path) || !result || result.isError || result.exitCode || call.thread) return [];
  const text = files.read(path) ?? result.text.replace(LINE_NUMBERS, "");
  const document = fileDocument(path, text);
  // A project document that is in the first snapshot already applies from the start, so is not added again.
  if (document.source === "project-doc" && files.exists(path)) return [];
  return [{ ...document, skill: undefined, fromTurn: call.turn + 1 }];
}

/** The project's instruction files that the record does not show being given, where they still apply. */
function unshownDocuments(
  reader: RunReader,
  files: ProjectFiles,
  shown: InstructionDocument[],
): InstructionDocument[] {
  const shownFiles = new Set(shown.flatMap(({ origin }) => origin.file ?? []));
  const pasted = shown.filter(({ source, origin }) => source === "project-doc" && origin.message);
  const families = new Set(pasted.map(({ origin }) => knownFile(origin.file ?? "")?.family));
  const skillUses = conversationFacts(reader).filter(({ kind, happened }) => kind === "skill" && happened);
  // An agent that was given CLAUDE.md is not held to another agent's files, such as GEMINI.md.
  const isForThisAgent = (path: string) => {
    const known = knownFile(path);
    return known && (families.size === 0 || known.source === "skill" || families.has(known.family));
  };

  return projectDocuments(files, [...files.paths()].filter(isForThisAgent)).flatMap((document) => {
    if (shownFiles.has(document.origin.file ?? "")) return [];
    if (!document.skill) return [document];
    const use = skillUses.find(({ names }) => names?.includes(document.skill ?? ""));
    return use ? [{ ...document, skill: undefined, fromTurn: use.turn }] : [];
  });
}

/** The descriptions of the tools that were called, as instructions. Those of unused tools do not apply. */
function toolDocuments(reader: RunReader): InstructionDocument[] {
  const called = new Set(reader.calls().map(({ name }) => name));
  return reader
    .tools()
    .filter(({ name }) => called.has(name))
    .map(({ name, description = "", turn }) => ({
      source: "tool-schema",
      text: description,
      origin: { tool: name },
      fromTurn: turn,
      builtIn: true,
    }));
}
