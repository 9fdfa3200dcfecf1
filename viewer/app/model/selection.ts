import { createContext, useContext } from "react";
import type { RunOverview } from "../../record/record.js";
import type { Citation, Verdict } from "../../record/verdict.js";
import { type Route, type RouteParams, setParams } from "./route.js";

/** The one selection that drives every panel. All of it is in the URL. */
export interface Selection {
  turn: number;
  /** Diffs run from after this turn. */
  from: number;
  call?: string;
  event?: string;
  message?: string;
  path?: string;
}

export interface OpenRun {
  run: string;
  overview: RunOverview;
  verdict: Verdict;
  selection: Selection;
}

export const RunContext = createContext<OpenRun | undefined>(undefined);

export function useRun(): OpenRun {
  const open = useContext(RunContext);
  if (!open) throw new Error("A panel was used outside a run's page");
  return open;
}

/** Until a turn is chosen, a live run follows its last turn. */
export function selectionOf(params: Route["params"], { run, turns }: RunOverview): Selection {
  const last = turns.length - 1;
  const turnIn = (text: string | undefined, fallback: number) =>
    Math.min(/^\d+$/.test(text ?? "") ? Number(text) : fallback, last);
  const turn = turnIn(params.turn, run.status === "recording" ? last : 1);
  const { call, event, message, path } = params;
  return { turn, from: turnIn(params.from, Math.max(turn - 1, 0)), call, event, message, path };
}

const WITHIN_TURN = { call: undefined, event: undefined, message: undefined };

/** The file stays selected, so that one can watch it change. */
export function selectTurn(turn: number | undefined): void {
  setParams({ ...WITHIN_TURN, turn });
}

export function citationParams({ id, kind, turn, call, path }: Citation): RouteParams {
  return { ...WITHIN_TURN, from: undefined, turn, call, path, [kind]: id };
}
