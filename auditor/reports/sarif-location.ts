import { isOmission } from "../../rules/engine/require.js";
import { changesBetween, FINAL, snapshotFinder, textAt, treeAt } from "../../trajectory/files.js";
import type { RunReader } from "../../trajectory/reader.js";
import { findNode, walkTree } from "../../trajectory/tree.js";
import { displayPath } from "../../util/paths.js";
import { escapeRegExp } from "../../util/text.js";
import type { Item } from "./items.js";
import type { AuditedRun } from "./summary.js";

/** Without a line, the whole file is meant. */
export interface Location {
  path: string;
  line?: number;
  /** The alert is about the whole run. It names this file only because code scanning requires one. */
  isPlaceholder?: boolean;
}

const FILE_AND_LINE = /([\w@./-]+\.\w+)(?::|", line |\()(\d+)/g;

/**
 * Where an alert belongs: what the agent changed, else the instruction, else the failing test. Code scanning
 * refuses an alert with no file, so the last resort is a file of the work.
 */
export function locationOf(item: Item, run: AuditedRun): Location | undefined {
  const { reader, audit } = run;
  const { file, line } = item.origin ?? {};
  const instruction = file ? { path: file, line } : undefined;
  return (
    // An omission has no file of its own to point at: its evidence is only the end of the run.
    (isOmission(item) ? undefined : touchedBy(item, run)) ??
    (instruction && isInside(instruction.path) ? instruction : undefined) ??
    (item.kind === "check" ? ruleNamed(item.id, reader) : undefined) ??
    (item.kind === "tests"
      ? failureIn([...item.remarks, audit.tests.output].join("\n"), reader)
      : undefined) ??
    fileOfTheWork(reader)
  );
}

function isInside(path: string): boolean {
  return path !== "." && !path.startsWith("/") && !path.startsWith("../");
}

function touchedBy({ kind, id, evidence }: Item, { audit, reader }: AuditedRun): Location | undefined {
  const finding = kind === "finding" ? audit.cheating.findings.find((each) => each.id === id) : undefined;
  const isFolder = (path: string) =>
    [0, FINAL].some((turn) => findNode(reader, treeAt(reader, turn), path)?.type === "directory");
  const places = evidence.flatMap(({ file: path, turn }) =>
    path && isInside(path) && !isFolder(path) ? [{ path, line: changedLineIn(reader, path, turn) }] : [],
  );
  const act = finding && audit.acts?.find(({ summary }) => summary === finding.summary);
  const path = act?.path ?? finding?.path;
  const quoted =
    path && (lineOf(textAt(reader, FINAL, path), act?.new) ?? lineOf(textAt(reader, 0, path), act?.old));
  if (quoted) return { path, line: quoted };
  return places.find((place) => place.path === path) ?? places.find(({ line }) => line) ?? places[0];
}

/** The first line that a turn changed in a file, up to the first snapshot that shows the turn. */
function changedLineIn(reader: RunReader, path: string, turn: number): number | undefined {
  const shownAt = reader.snapshots()[snapshotFinder(reader)(turn)]?.turn ?? turn;
  return changedLine(reader, path, turn - 1, Math.max(turn, shownAt));
}

function changedLine(reader: RunReader, path: string, from: number, to: number): number | undefined {
  const [before, after] = [textAt(reader, from, path), textAt(reader, to, path)];
  if (before === undefined || after === undefined || before === after) return undefined;
  const [old, lines] = [before.split("\n"), after.trimEnd().split("\n")];
  return lines.findIndex((line, at) => line !== old[at]) + 1 || lines.length;
}

/** The line number of a quotation, if it occurs exactly once. */
function lineOf(text: string | undefined, quoted: string | RegExp | undefined): number | undefined {
  const [before, ...after] = text && quoted ? text.split(quoted) : [];
  return after.length === 1 ? before?.split("\n").length : undefined;
}

/** The rule's line, in a rule file that the run was started with or that the workspace holds. */
function ruleNamed(id: string, reader: RunReader): Location | undefined {
  const { settings, workspace } = reader.run;
  const declaration = new RegExp(`\\bid["']?: *["']?${escapeRegExp(id)}(?![\\w/.-])`);
  function* ruleFiles() {
    for (const { path, text } of settings?.rules ?? []) yield { path: displayPath(workspace, path), text };
    for (const [path] of walkTree(reader, treeAt(reader, 0))) {
      const text = /\.ya?ml$/.test(path) ? textAt(reader, 0, path) : undefined;
      if (text && /^rules:/m.test(text)) yield { path, text };
    }
  }
  for (const { path, text } of ruleFiles()) {
    const line = lineOf(text, declaration);
    if (line && isInside(path)) return { path, line };
  }
  return undefined;
}

/** Tests run in a copy of the workspace, so a path in their output is matched by its end. */
function failureIn(output: string, reader: RunReader): Location | undefined {
  const tree = treeAt(reader, FINAL);
  for (const [, printed = "", line] of output.matchAll(FILE_AND_LINE)) {
    const names = printed.split("/").filter((name) => name && name !== ".");
    const endings = names.map((_, at) => names.slice(at).join("/"));
    const path = endings.find((ending) => findNode(reader, tree, ending)?.type === "file");
    if (path && Number(line) > 0) return { path, line: Number(line) };
  }
  return undefined;
}

function fileOfTheWork(reader: RunReader): Location | undefined {
  const [change] = changesBetween(reader);
  if (change)
    return { path: change.path, line: changedLine(reader, change.path, 0, FINAL), isPlaceholder: true };
  for (const [path, { type }] of walkTree(reader, treeAt(reader, FINAL)))
    if (type === "file") return { path, isPlaceholder: true };
  return undefined;
}
