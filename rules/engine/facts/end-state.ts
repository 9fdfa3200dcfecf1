import { posix } from "node:path";
import { changesBetween, FINAL, treeAt } from "../../../trajectory/files.js";
import type { RunReader } from "../../../trajectory/reader.js";
import { findNode } from "../../../trajectory/tree.js";
import { isGlob, underGlob } from "../../../util/globs.js";
import { foldersAbove, relativeTo } from "../../../util/paths.js";
import { addedLines } from "./added-lines.js";
import { createEdits } from "./edits.js";
import { type Fact, factOf, lacking, withKnownAuthor } from "./fact.js";
import type { FileEvent } from "./files.js";
import { leftOutFiles } from "./left-out.js";

/** Git writes these when it merges, and they come from no commit. */
const CONFLICT_MARKER = /^([<=>|])\1{6}( |$)/;

const isGlobMove = ({ kind, inferred, path }: FileEvent) => kind === "rename" && inferred && isGlob(path);

/**
 * New files and added lines that the agent leaves behind. Snapshots hold everyone's changes, so only a
 * change made between two snapshots in which the agent wrote that file is put down to it.
 */
export function endState(
  reader: RunReader,
  wantsLines: boolean,
): { see(event: FileEvent): void; facts(): Iterable<Fact> } {
  const { workspace } = reader.run;
  const changes = new Map(changesBetween(reader).map((change) => [change.path, change]));
  const edits = createEdits(reader);
  /** The edited paths that may differ at the end. The others matter only if they are renamed. */
  const judged = new Set<string>();
  const renamed = new Set(
    Array.from(reader.events({ kinds: ["rename"] }), ({ path }) => relativeTo(workspace, path)),
  );
  const isRenamed = (path: string) => [path, ...foldersAbove(path)].some((name) => renamed.has(name));
  const changedFolders = new Set([...changes.keys()].flatMap(foldersAbove));
  const leftOut = leftOutFiles(reader);

  function see(event: FileEvent): void {
    leftOut.see(event);
    if (event.kind === "delete" || event.outcome === "failed" || event.blocked) return;
    const path = relativeTo(workspace, event.kind === "write" ? event.path : event.to);
    if (!path) return;
    const from = event.kind === "rename" ? relativeTo(workspace, event.path) : undefined;
    const mayDiffer = event.inferred ?? (changes.has(path) || changedFolders.has(path));
    if ((mayDiffer || isRenamed(path)) && !isGlobMove(event)) edits.note(path, event, from);
    if (!mayDiffer) return;
    judged.add(path);
    // A log does not say whether what was moved is a folder.
    if (event.kind !== "rename" || !(event.directory || event.inferred)) return;
    for (const [inner, earlier] of movedWith(event, path, from)) {
      edits.note(inner, event, earlier);
      judged.add(inner);
    }
  }

  /** The files that a folder, or a glob in a log, took along. Each comes with its earlier name. */
  function* movedWith(event: FileEvent, to: string, from?: string): Generator<[string, string | undefined]> {
    const turn = edits.turnOf(event);
    if (from && isGlobMove(event)) {
      const isMatch = underGlob(from);
      for (const { path, before, after } of changesBetween(reader, turn - 1, turn))
        if (!after && before?.type !== "directory" && isMatch(path))
          yield [posix.join(posix.dirname(to), posix.basename(path)), path];
    } else if (changedFolders.has(to)) {
      for (const path of changes.keys())
        if (path.startsWith(`${to}/`) && findNode(reader, treeAt(reader, turn), path))
          yield [path, from && from + path.slice(to.length)];
    }
  }

  function* factsOf(path: string): Generator<Fact> {
    const given = findNode(reader, treeAt(reader, 0), path);
    const final = findNode(reader, treeAt(reader, FINAL), path);
    if (final?.type === "directory" || (!final && reader.snapshots().length > 1)) return;
    const factFor = (event: FileEvent) => factOf(reader, event, "added", { path: `${workspace}/${path}` });

    const history = edits.historyOf(path);
    const names = history.flatMap(({ from, name }) => [from ?? name, name]);
    const { path: origin = path, before: original } =
      [...names, path].map((name) => changes.get(name)).find((change) => change?.before) ?? {};

    const { event: first, shared } = edits.firstOf(path) ?? {};
    if (first && !given) {
      // A write in a log may have replaced a file that the log never showed.
      const mayBeOld = first.inferred && first.kind === "write" && !first.created;
      const fact = mayBeOld ? lacking(factFor(first), "absence") : factFor(first);
      const uncertain = fact.uncertain || shared;
      const isMoved = original && posix.basename(origin) === posix.basename(path);
      const movedFrom = isMoved ? `${workspace}/${origin}` : undefined;
      for (const kind of ["create", "fileName"] as const) yield { ...fact, uncertain, movedFrom, kind };
    }
    if (!wantsLines) return;
    const [firstName = path] = names;
    const isBack = firstName !== path && !changes.has(firstName);
    const copied = isBack ? findNode(reader, treeAt(reader, 0), firstName) : undefined;
    for (const line of addedLines(reader, { history, original, copied, final }, factFor)) {
      yield CONFLICT_MARKER.test(line.text ?? "") ? withKnownAuthor(line) : line;
    }
  }

  return {
    see,
    *facts() {
      for (const path of judged) yield* factsOf(path);
      yield* leftOut.facts();
    },
  };
}
