import { createContext, useContext } from "react";
import type { RunOverview } from "../../record/record.js";
import type { Citation, Verdict } from "../../record/verdict.js";
import { type Route, type RouteParams, setParams } from "./route.js";
import { MAIN, turnsOf } from "./timeline.js";

/** The one selection that drives every panel. All of it is in the URL. */
export interface Selection {
  turn: number;
  /** Diffs start from the state after this turn, which is always before `turn`. */
  from: number;
  /** The turn is the last, and stays so as the run grows. */
  following: boolean;
  /** The one agent whose turns are shown: a sub-agent's thread, or `MAIN`. */
  thread?: string;
  call?: string;
  event?: string;
  message?: string;
  path?: string;
}

export const LAST = "last";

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
export function selectionOf(params: Route["params"], { run, turns, subAgents }: RunOverview): Selection {
  const last = turns.length - 1;
  const turnIn = (text: string | undefined, fallback: number) =>
    Math.min(/^\d+$/.test(text ?? "") ? Number(text) : fallback, last);
  const { call, event, message, path } = params;
  const thread = [MAIN, ...subAgents.map((each) => each.thread)].find((each) => each === params.thread);
  const following = params.turn === LAST || (params.turn === undefined && run.status === "recording");
  const turn = following ? (turnsOf(turns, thread).at(-1)?.number ?? last) : turnIn(params.turn, 1);
  const from = Math.max(Math.min(turnIn(params.from, turn), turn - 1), 0);
  return { turn, from, following, thread, call, event, message, path };
}

const WITHIN_TURN = {
  from: undefined,
  call: undefined,
  event: undefined,
  message: undefined,
  share: undefined,
};

/** The file stays selected, so that one can watch it change. */
export function selectTurn(turn: number | typeof LAST | undefined, more?: RouteParams): void {
  setParams({ ...WITHIN_TURN, turn, ...more });
}

/** Goes to the nearest turn of the agent that is followed, at or beyond `to` as seen from the selected turn. */
export function moveTo(to: number, { overview, selection }: Pick<OpenRun, "overview" | "selection">): void {
  const numbers = turnsOf(overview.turns, selection.thread).map(({ number }) => number);
  const beyond =
    to > selection.turn ? numbers.find((each) => each >= to) : numbers.findLast((each) => each <= to);
  selectTurn(beyond ?? numbers.at(to > selection.turn ? -1 : 0));
}

export function citationParams({ id, kind, turn, call, path }: Citation): RouteParams {
  return { ...WITHIN_TURN, thread: undefined, turn, call, path, [kind]: id };
}
