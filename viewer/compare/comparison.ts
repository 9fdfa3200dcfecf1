import { diffArrays } from "diff";
import { taskOf } from "../../auditor/reports/aggregate/groups.js";
import type { RunSummary } from "../../store/runs.js";
import type { RunReader } from "../../trajectory/reader.js";
import { turnByTurn } from "../../trajectory/turn-changes.js";
import { titleOf } from "../record/describe.js";
import { type Step, stepsOf } from "./steps.js";
import { type FileDifference, type Position, workspacesOf } from "./workspaces.js";

/** Past this many unmatched items, matching takes seconds. The looser keys then take over. */
const MOST_UNMATCHED = 4000;

const RELATIVES_LISTED = 50;

/** `outcome`: the same calls, of which one failed in one run alone. `reply` is only for turns without a call. */
export type Difference = "calls" | "files" | "outcome" | "prompt" | "reply";

export interface AlignedTurns {
  /** How far each run has come. */
  at: Position;
  /** Set where the other run has no such turn, and stands still. */
  only?: "a" | "b";
  differences: Difference[];
  /** The first file that was changed here and now differs. */
  path?: string;
}

/** Two runs side by side. */
export function comparisonOf(a: RunReader, b: RunReader) {
  const workspaces = workspacesOf(turnByTurn(a), turnByTurn(b));
  const steps = [stepsOf(a), stepsOf(b)] as const;
  // The same message may have come before a turn that the other run lacks.
  const [toldA, toldB] = steps.map((own) => new Set(["", ...own.map(({ text }) => text.prompt)]));
  const promptDiffers = (left?: Step, right?: Step) =>
    !toldB?.has(left?.text.prompt ?? "") || !toldA?.has(right?.text.prompt ?? "");
  return {
    /** The first row is the start, before either agent acted. */
    turns(): AlignedTurns[] {
      let at: Position = [0, 0];
      const start = rowOf(at, [], workspaces.at(at));
      const rows = align(steps[0].slice(1), steps[1].slice(1)).map(([left, right]): AlignedTurns => {
        const from = at;
        at = [left?.turn ?? at[0], right?.turn ?? at[1]];
        const prompt: Difference[] = promptDiffers(left, right) ? ["prompt"] : [];
        const row = rowOf(at, [...prompt, ...differencesOf(left, right)], workspaces.since(from, at));
        return left && right ? row : { ...row, only: left ? "a" : "b" };
      });
      return [start, ...rows];
    },
    files: workspaces.at,
    texts: (at: Position) =>
      steps.map((own, side) => own.find(({ turn }) => turn === at[side])?.text ?? null),
  };
}

function rowOf(at: Position, differences: Difference[], changes: FileDifference[]): AlignedTurns {
  const known = changes.find(({ inDoubt }) => !inDoubt);
  return known ? { at, differences: [...differences, "files"], path: known.path } : { at, differences };
}

function differencesOf(a: Step | undefined, b: Step | undefined): Difference[] {
  const differs = (part: keyof Step["text"]) => (a?.text[part] ?? "") !== (b?.text[part] ?? "");
  if (differs("calls")) return ["calls"];
  if (a?.text.calls) return a.outcome === b?.outcome ? [] : ["outcome"];
  return differs("reply") ? ["reply"] : [];
}

/** The runs most worth setting beside this one, the closest first. */
export function relativesOf(run: RunSummary, all: RunSummary[]) {
  const task = taskOf(run);
  const relations: [string, (other: RunSummary) => boolean][] = [
    ["parent", ({ id }) => id === run.fork?.parent],
    ["fork", ({ fork }) => fork?.parent === run.id],
    ["same task", (other) => task !== undefined && taskOf(other) === task],
  ];
  const unlisted = new Set(all.filter(({ id }) => id !== run.id).reverse());
  return relations.flatMap(([relation, holds]) =>
    [...unlisted]
      .filter((other) => holds(other) && unlisted.delete(other))
      .slice(0, RELATIVES_LISTED)
      .map((other) => ({ id: other.id, agent: other.agent, title: titleOf(other), relation })),
  );
}

/**
 * Sets two lists side by side, each in its own order. `keys` go from the strictest to the loosest: items with an
 * equal first key pair up, those left between two such pairs by their second key, and so on. The rest stand alone.
 */
export function align<Item extends { keys: string[] }>(a: Item[], b: Item[], level = 0): [Item?, Item?][] {
  if (a[0]?.keys[level] === undefined || b.length === 0)
    return [...a.map((item): [Item] => [item]), ...b.map((item): [Item?, Item?] => [undefined, item])];
  const keysOf = (items: Item[]) => items.map(({ keys }) => keys[level]);
  const parts = diffArrays(keysOf(a), keysOf(b), { maxEditLength: MOST_UNMATCHED }) ?? [];
  const stretches: [Item?, Item?][][] = [];
  let [left, right, leftDone, rightDone] = [0, 0, 0, 0];
  for (const { added, removed, count } of parts) {
    if (!added && !removed) {
      stretches.push(
        align(a.slice(leftDone, left), b.slice(rightDone, right), level + 1),
        a.slice(left, left + count).map((item, at) => [item, b[right + at]]),
      );
      [leftDone, rightDone] = [left + count, right + count];
    }
    if (!added) left += count;
    if (!removed) right += count;
  }
  return [...stretches.flat(), ...align(a.slice(leftDone), b.slice(rightDone), level + 1)];
}
