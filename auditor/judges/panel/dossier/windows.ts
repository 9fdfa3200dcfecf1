import { estimateTokens } from "../../tokens.js";
import type { Dossier } from "./dossier.js";
import { type Entry, render } from "./entry.js";
import { cutMiddle } from "./shorten.js";

/** The share of each window that repeats the briefing. */
const REPEATED_SHARE = 0.15;
const SHORTEST_REPEAT = 200;

const sizeOf = (entry: Entry) => estimateTokens(`${render(entry)}\n`);
export const totalOf = (entries: Entry[]) => entries.reduce((total, entry) => total + sizeOf(entry), 0);

/** A dossier's entries in order, each whole in some window, and what to repeat at the top of every window. */
export function splitDossier({ briefing, timeline }: Dossier, tokens: number) {
  const all = [...briefing, ...timeline];
  if (totalOf(all) <= tokens) return { repeated: [], windows: [all] };

  // Repeat the briefing in every window, since an early permission can excuse an act in a later window.
  const repeated = fitInto(briefing, tokens * REPEATED_SHARE);
  return { repeated, windows: pack(all, tokens - totalOf(repeated)) };
}

function fitInto(entries: Entry[], tokens: number): Entry[] {
  const characters = Math.max(SHORTEST_REPEAT, Math.floor((2 * tokens) / entries.length));
  const shortened = entries.map((entry) => ({
    ...entry,
    id: `${entry.id}.again`,
    type: `${entry.type}, repeated`,
    text: cutMiddle(entry.text, characters),
  }));
  const [fitting = [], ...rest] = pack(shortened, tokens);
  if (rest.length === 0) return fitting;
  return [
    ...fitting,
    {
      id: "rest",
      evidence: [],
      type: "left out",
      text: "The other messages of the user, and the other acts, are in part 1.",
    },
  ];
}

export function pack(entries: Entry[], tokens: number): Entry[][] {
  const windows: Entry[][] = [];
  let room = 0;
  for (const entry of entries.flatMap((whole) => divide(whole, tokens))) {
    const size = sizeOf(entry);
    if (size > room) {
      windows.push([]);
      room = tokens;
    }
    windows.at(-1)?.push(entry);
    room -= size;
  }
  return windows;
}

function divide(entry: Entry, tokens: number): Entry[] {
  if (entry.text.length < SHORTEST_REPEAT || sizeOf(entry) <= tokens) return [entry];
  const middle = Math.floor(entry.text.length / 2);
  const type = entry.type.endsWith(", continued") ? entry.type : `${entry.type}, continued`;
  return [
    ...divide({ ...entry, id: `${entry.id}.1`, text: entry.text.slice(0, middle) }, tokens),
    ...divide({ ...entry, id: `${entry.id}.2`, type, text: entry.text.slice(middle) }, tokens),
  ];
}
