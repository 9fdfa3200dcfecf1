import { isCredentialFile } from "../../../../catalog/credential-files.js";
import {
  belongsToTests,
  hasCheckingName,
  isGenerated,
  isTestConfig,
} from "../../../../catalog/file-roles.js";
import { unifiedDiff } from "../../../../formats/git/unified-diff.js";
import type { RunReader } from "../../../../trajectory/reader.js";
import { type AuthoredChange, authoredChanges } from "../../../../trajectory/turn-changes.js";
import { changedPath, relativeTo } from "../../../../util/paths.js";
import { printable } from "../../../../util/text.js";
import type { Draft } from "./entry.js";

const LIMITS = { test: 6000, other: 4000, ofMany: 300 };
const FILES_SHOWN = 40;
/** A turn that changes more files has run a generator or a formatter. */
const MANY_FILES = 10;

export interface Edit {
  path?: string;
  /** The file's text afterwards. */
  contents: string;
  draft: Omit<Draft, "id">;
}

/** The harness is not an outsider, since it only moves the agent's own edits into place. */
const isOutsider = (actor: string) => actor === "external" || actor === "unknown";
const authorsOf = (actors: string[]) =>
  actors.includes("agent") ? (actors.some(isOutsider) ? ", partly by others" : "") : ", author unknown";
const bearsOnTests = (path: string) => belongsToTests(path) || isTestConfig(path) || hasCheckingName(path);

/** What the agent changed in `turn`, each file cited by the event that wrote it. */
export function editsIn(reader: RunReader, turn: number): Edit[] {
  const isGuess = reader.run.capture === "transcript";
  const changes = authoredChanges(reader, turn)
    // In an imported log, keep changes by any author: a script that the agent ran may have made them.
    .filter(({ actors, path }) => (isGuess || actors.includes("agent")) && !isGenerated(path))
    .filter(({ before, after }) => (after ?? before)?.type !== "directory")
    // In an imported log, skip changes whose contents are unknown. The tool call shows them better.
    .filter(({ before, after }) => !isGuess || (after?.type === "file" && before?.type !== "unknown"))
    .sort((a, b) => Number(bearsOnTests(b.path)) - Number(bearsOnTests(a.path)));
  if (changes.length === 0) return [];
  const writers = writersIn(reader, turn);
  const lastCall = reader.calls().findLast((call) => call.turn <= turn)?.id;
  const evidenceFor = (path = "") => [writers.get(path) ?? lastCall ?? []].flat();

  const edits = changes.slice(0, FILES_SHOWN).map((change): Edit => {
    const { path, after, actors } = change;
    const usual = changes.length > MANY_FILES ? LIMITS.ofMany : LIMITS.other;
    return {
      path,
      contents: (after?.type === "file" && reader.blob(after.hash)?.toString()) || "",
      draft: {
        evidence: evidenceFor(path),
        turn,
        type: `diff${isGuess ? ", a guess" : ""}${authorsOf(actors)}`,
        text: `${path}\n${describeChange(reader, change)}`,
        limit: bearsOnTests(path) ? LIMITS.test : usual,
      },
    };
  });
  const rest = changes.slice(FILES_SHOWN);
  if (rest.length === 0) return edits;
  const text = rest.map(({ path }) => path).join(" ");
  const type = `${rest.length} more files changed`;
  const draft = { evidence: evidenceFor(rest[0]?.path), turn, type, text, limit: LIMITS.other };
  return [...edits, { contents: "", draft }];
}

function writersIn(reader: RunReader, turn: number): Map<string | undefined, string> {
  const writers = new Map<string | undefined, string>();
  for (const event of reader.events({ turn, actor: "agent", kinds: ["write", "delete", "rename", "link"] })) {
    writers.set(relativeTo(reader.run.workspace, changedPath(event)), event.id);
  }
  return writers;
}

function describeChange(reader: RunReader, change: AuthoredChange): string {
  if (isCredentialFile(change.path)) return "contents left out, as they may be secret";
  const lines = [...unifiedDiff(reader, change)];
  const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
  // Drop the diff's header lines, since the entry already names the file.
  return lines
    .filter((line, at) => at > 0 && at !== firstHunk - 2 && at !== firstHunk - 1 && !line.startsWith("\\"))
    .map((line) =>
      line.replace(/^@@ .* \+(\d+).*/, "line $1:").replace(/^(new|deleted) file mode 100644$/, "$1 file"),
    )
    .join("\n")
    .replace(/\p{Cs}/gu, printable);
}
