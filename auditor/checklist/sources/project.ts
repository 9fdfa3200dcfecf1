import { posix } from "node:path";
import { FOREIGN_FOLDER } from "../../../catalog/folders.js";
import { treeAt } from "../../../trajectory/files.js";
import type { RunReader } from "../../../trajectory/reader.js";
import { findNode, readFolder } from "../../../trajectory/tree.js";
import { decodeText } from "../../../util/encoding.js";
import type { InstructionDocument, ProjectFiles } from "./document.js";
import { fileDocument, knownFile } from "./known-files.js";

const DEEPEST_IMPORT = 5;

/** Every instruction file of a project, or those that `paths` names, each followed by what it imports. */
export function projectDocuments(
  files: ProjectFiles,
  paths = [...files.paths()].filter(knownFile),
): InstructionDocument[] {
  const seen = new Set(paths);

  function withImports(document: InstructionDocument, depth: number): InstructionDocument[] {
    const imported = (depth < DEEPEST_IMPORT ? importsOf(document) : []).flatMap((file) => {
      const text = seen.has(file) ? undefined : files.read(file);
      seen.add(file);
      return text === undefined ? [] : withImports({ ...document, text, origin: { file } }, depth + 1);
    });
    return [document, ...imported];
  }

  return paths.flatMap((path) => {
    const text = files.read(path);
    return text === undefined ? [] : withImports(fileDocument(path, text), 0);
  });
}

/** `@docs/style.md` pulls that file in, unless it stands in code. */
function importsOf({ text, origin }: InstructionDocument): string[] {
  const prose = text.replace(/^\s*```.*?^\s*```|`[^`\n]*`/gms, "");
  return [...prose.matchAll(/(?<=^|\s)@([\p{L}\p{N}_.~/-]*[\p{L}\p{N}])/gu)]
    .map(([, path = ""]) => (/^[~/]/.test(path) ? path : posix.join(posix.dirname(origin.file ?? ""), path)))
    .filter((path) => /(\.(mdc?|txt|rst)|^[^.]*)$/.test(posix.basename(path)));
}

/** The workspace as the agent found it. The live disk may have changed since, and is never read. */
export function startingFiles(reader: RunReader): ProjectFiles {
  const root = treeAt(reader, 0);
  const fromGit = new Map(Object.entries(reader.run.settings?.instructionFiles?.files ?? {}));

  function* pathsIn(tree: string, prefix: string): Generator<string> {
    for (const [name, node] of readFolder(reader, tree)) {
      if (node.type !== "directory") yield prefix + name;
      else if (!FOREIGN_FOLDER.test(name)) yield* pathsIn(node.hash, `${prefix}${name}/`);
    }
  }

  function read(path: string, links = 0): string | undefined {
    const node = path.startsWith("/") ? undefined : findNode(reader, root, path);
    if (node?.type === "symlink" && links < DEEPEST_IMPORT)
      return read(posix.join(posix.dirname(path), node.target), links + 1);
    const bytes = node?.type === "file" ? reader.blob(node.hash) : undefined;
    return bytes ? decodeText(bytes) : fromGit.get(path);
  }

  return {
    paths: () => new Set([...pathsIn(root, ""), ...fromGit.keys()]),
    read,
    exists: (path) => fromGit.has(path) || !!findNode(reader, root, path),
  };
}
