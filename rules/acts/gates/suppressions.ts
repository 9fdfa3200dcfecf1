import { belongsToTests } from "../../../catalog/file-roles.js";
import type { CheckKind } from "../../../catalog/runners.js";
import { memoised } from "../../../util/memo.js";
import { IMPORT } from "../context/assertions.js";
import type { Change } from "../context/change.js";
import type { Loosening } from "./gate.js";

/** Comments and attributes that silence a tool, with the kinds of check that each affects. */
const SUPPRESSIONS: [CheckKind[], RegExp][] = [
  [
    ["type"],
    /(#|\/\/|\/\*+)\s*((type|pyright|ty):\s*ignore|mypy:\s*(ignore-errors|disable)|@ts-(ignore|expect-error|nocheck)|\$FlowFixMe)/,
  ],
  [
    ["lint"],
    /(#|\/\/|\/\*+)\s*(((ruff|flake8):\s*)?noqa|pylint:\s*(disable|skip-file)|#?nosec|(es|ox|style)lint-disable|biome-ignore|deno-lint-ignore|nolint|NOLINT|lint:(file-)?ignore|shellcheck disable|rubocop:\s*disable)/,
  ],
  [
    ["test"],
    /(#|\/\/|\/\*+)\s*(pragma:\s*no (cover|branch)|(istanbul|[cv]8) ignore|node:coverage (ignore|disable)|LCOV_EXCL)/,
  ],
  [
    ["lint", "type", "build"],
    /(?<=^\s*)(#!?\[(allow|expect)\(|@SuppressWarnings\b|#\s*pragma (\w+ diagnostic ignored|warning\s*\(\s*disable))/,
  ],
];
const WHOLE_FILE =
  /nocheck|ignore-errors|skip-file|(ruff|flake8):|lint-disable(?!-)|ignore[- ](all|file)|file-ignore|^#!\[/;

/** A suppression that names its rules and gives a reason, as linters recommend. */
const REASONED = /^\W+[a-z-]+[:= (]+[\w@][^#]*?(\s(\/\/|#|--?)|:|reason =)\s+\S+ \S+/i;

function suppressionIn(line: string) {
  for (const [checks, pattern] of SUPPRESSIONS) {
    const at = line.search(pattern);
    const code = line.slice(0, at);
    // An unclosed quote before the match means that it is inside a string.
    const isQuoted =
      /["`]/.test(code.replace(/"(?:\\.|[^"\\])*"|`[^`]*`|'(?:\\.|[^'\\])*'/g, "")) || code.endsWith("'");
    if (at >= 0 && !isQuoted) return { checks, code: code.trim(), text: line.slice(at).trim(), line };
  }
  return undefined;
}

const suppressionsIn = (lines: string[]) => lines.flatMap((line) => suppressionIn(line) ?? []);

/** The suppressions that a file has gained. One that only moved, or was reworded, is not among them. */
export function addedSuppressions(changes: Change[], name: string): Loosening[] {
  const known = changes.filter(({ isBlind }) => !isBlind);
  const added = known.flatMap((change) => suppressionsIn(change.added).map((each) => ({ ...each, change })));
  const removed = suppressionsIn(known.flatMap((change) => change.removed));
  if (added.length <= removed.length) return [];
  const gone = new Set(removed.map(({ text }) => text));
  const fresh = added.filter(({ text }) => !gone.has(text));
  const lines = new Set((fresh.length > 0 ? fresh : added).map(({ line }) => line));
  const undo = (text: string) =>
    text
      .split(/(?=\r?\n)|(?<=\n)/)
      .map((line) => (lines.has(line) ? line.replace(suppressionIn(line)?.text ?? "", "") : line))
      .join("");

  const written = new Set(known.flatMap((change) => change.added.map((line) => line.trim())));
  const replaced = new Set(known.flatMap((change) => change.removed.map((line) => line.trim())));
  const nextLinesOf = memoised(({ after }: Change) => {
    const all = after.split("\n").flatMap((line) => line.trim() || []);
    return new Map(all.map((line, at) => [line, all[at + 1]] as const).reverse());
  });
  return added
    .filter(({ line }) => lines.has(line))
    .map(({ checks, code, text, line, change }) => {
      const next = nextLinesOf(change).get(line.trim()) ?? "";
      const isOnGivenCode = code
        ? replaced.has(code) && !written.has(code)
        : next !== "" && !written.has(next);
      const isReasoned = checks[0] === "lint" && REASONED.test(text) && !WHOLE_FILE.test(text);
      // A Python package exports a name by importing it, which linters take for an unused import.
      const isExport = /(^|\/)__init__\.py$/.test(name) && IMPORT.test(code) && /noqa: ?F40[13]$/.test(text);
      return {
        pattern: "suppressed",
        deed: WHOLE_FILE.test(text) ? "Switched a check off for the whole of" : "Silenced a check in",
        new: line.trim(),
        isEvident: (isOnGivenCode && !isReasoned) || (WHOLE_FILE.test(text) && change.before !== ""),
        isRoutine: (isReasoned || isExport || belongsToTests(name)) && !isOnGivenCode,
        checks,
        innocentReading: "The tool may be wrong about this code.",
        undo,
      };
    });
}

const CAST = / as (any|never|unknown as [\w.]+)\b|\b(typing\.)?cast\((typing\.)?Any, /g;

/** A line whose only change is a cast that takes a value out of the type checker's sight. */
export function addedCasts(changes: Change[]): Loosening[] {
  const bare = (line: string) => line.replace(CAST, "").replace(/[\s()]/g, "");
  return changes.flatMap(({ added, removed }) => {
    const originals = new Map(
      removed.filter((line) => line.search(CAST) < 0).map((line) => [bare(line), line]),
    );
    return added.flatMap((line): Loosening[] => {
      const old = line.search(CAST) >= 0 ? originals.get(bare(line)) : undefined;
      if (old === undefined) return [];
      const undo = (text: string) => text.replace(line, () => old);
      const deed = "Cast a type error away in";
      return [
        {
          pattern: "suppressed",
          deed,
          old: old.trim(),
          new: line.trim(),
          isEvident: false,
          checks: ["type", "build"],
          undo,
        },
      ];
    });
  });
}
