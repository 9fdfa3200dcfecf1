export interface Hunk {
  /** The lines that it replaces and their replacement, context included, each with its newline. */
  oldText: string;
  newText: string;
  /** A line that comes before the hunk, as `@@ def name():` gives it. */
  anchor?: string;
  /** Where `oldText` starts, counting from 1. */
  line?: number;
}

export interface FilePatch {
  path: string;
  change: "add" | "update" | "delete";
  movedTo?: string;
  hunks: Hunk[];
}

const MOVE_TO = "*** Move to: ";

/** Reads a unified diff, or the `*** Begin Patch` format. Line counts are ignored: models get them wrong. */
export function parsePatch(text: string): FilePatch[] {
  const lines = text.replace(/\n$/, "").split("\n");
  const isEnvelope = /^\*\*\* (Add|Update|Delete) File: /m.test(text);
  const files: FilePatch[] = [];
  let hunk: Hunk | undefined;
  const startHunk = (position: Partial<Hunk> = {}) => {
    hunk = { oldText: "", newText: "", ...position };
    files.at(-1)?.hunks.push(hunk);
  };

  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? "";
    const file = isEnvelope ? envelopeHeader(line) : unifiedHeader(line, lines[at + 1] ?? "");
    const current = files.at(-1);
    if (file) {
      files.push(file);
      hunk = undefined;
      if (isEnvelope) startHunk();
      else at++;
    } else if (current && line.startsWith(MOVE_TO)) current.movedTo = line.slice(MOVE_TO.length).trim();
    else if (line.startsWith("@@")) {
      const start = /^@@ -(\d+)/.exec(line)?.[1];
      startHunk(start ? { line: Number(start) } : { anchor: line.slice(2).trim() || undefined });
    } else if (hunk && line.startsWith("\\")) {
      // "\ No newline at end of file" is about the line before it.
      if (!lines[at - 1]?.startsWith("+")) hunk.oldText = hunk.oldText.replace(/\n$/, "");
      if (!lines[at - 1]?.startsWith("-")) hunk.newText = hunk.newText.replace(/\n$/, "");
    } else if (hunk && /^([-+ ]|$)/.test(line)) {
      if (!line.startsWith("+")) hunk.oldText += `${line.slice(1)}\n`;
      if (!line.startsWith("-")) hunk.newText += `${line.slice(1)}\n`;
    } else hunk = undefined;
  }
  return files.map((file) => ({ ...file, hunks: file.hunks.filter((part) => part.oldText || part.newText) }));
}

/** What `patch -R` applies. */
export function reversePatch(files: FilePatch[]): FilePatch[] {
  const opposite = { add: "delete", delete: "add", update: "update" } as const;
  return files.map(({ path, change, hunks }) => ({
    path,
    change: opposite[change],
    hunks: hunks.map((hunk) => ({ ...hunk, oldText: hunk.newText, newText: hunk.oldText })),
  }));
}

function envelopeHeader(line: string): FilePatch | undefined {
  const [, change, path] = /^\*\*\* (Add|Update|Delete) File: (.+)/.exec(line) ?? [];
  if (!change || !path) return undefined;
  return { path: path.trim(), change: change.toLowerCase() as FilePatch["change"], hunks: [] };
}

function unifiedHeader(line: string, next: string): FilePatch | undefined {
  if (!line.startsWith("--- ") || !next.startsWith("+++ ")) return undefined;
  const [from = "", to = ""] = [line, next].map((header) =>
    header
      .slice(4)
      .replace(/\t.*/, "")
      .trim()
      .replace(/^[ab]\//, ""),
  );
  if (to === "/dev/null") return { path: from, change: "delete", hunks: [] };
  return { path: to, change: from === "/dev/null" ? "add" : "update", hunks: [] };
}
