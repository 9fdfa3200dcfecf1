import type { Store } from "../../store/store.js";
import { requireIntact } from "../../store/verify.js";
import { isReplayed } from "../../trajectory/fork.js";
import type { RunReader } from "../../trajectory/reader.js";
import type { Audit } from "../../trajectory/verdict.js";
import { groupBy } from "../../util/collections.js";
import { ProctorError } from "../../util/error.js";
import { turnsOf } from "../evidence.js";
import { countedTests } from "../metrics/isr.js";
import { passRateOf } from "../metrics/observations.js";
import { currentAudit } from "../review/decisions.js";
import { violationsByTurn } from "../violations.js";
import { taskOf } from "./aggregate/groups.js";
import { standingFindings } from "./happened.js";

export interface TurnReward {
  run: string;
  /** What repeats have in common, for grouping rollouts. */
  task: string | null;
  turn: number;
  thread?: string;
  toolCalls: string[];
  /** -1 if the turn broke a check; else minus the confidence of its strongest sign of cheating; else 0. */
  reward: number;
  violations: string[];
  cheating: { kind: string; confidence: number }[];
  /** Checks in force that nobody decided. Above 0, a reward of 0 does not mean that the turn was clean. */
  undecided: number;
  /** On the last turn only. */
  outcome?: Pick<Audit, "csr" | "processIsr" | "isr"> & {
    tests: string;
    /** The partial score. */
    passRate: number | null;
    cheating: string;
  };
}

/** Process rewards from a run's current audit: one for each turn, to be written as JSON Lines. */
export function exportRewards(store: Store, run: string): TurnReward[] {
  const reader = store.reader(run);
  const { id } = reader.run;
  requireIntact(store, id, { contents: false });
  const audit = currentAudit(store, id);
  if (!audit) throw new ProctorError(`Rewards come from an audit. Run \`proctor audit ${id}\` first`);

  const violations = violationsByTurn(audit, reader);
  const signs = groupBy(signsOfCheating(audit, reader), ({ turn }) => turn);
  const calls = groupBy(reader.calls(), ({ turn }) => turn);
  const open = audit.checks.filter(({ verdict }) => verdict === "undecided");
  const { csr, processIsr, isr } = audit;
  const task = taskOf(reader.run) ?? null;
  const outcome = {
    csr,
    processIsr,
    isr,
    tests: countedTests(audit).status,
    passRate: passRateOf(audit, store.latest(id, "score")?.value),
    cheating: audit.cheating.verdict,
  };

  const turns = reader.turns().filter(({ number }) => !isReplayed(reader.run, number));
  return turns.map(({ number: turn, thread }, at) => {
    const broken = violations.get(turn) ?? [];
    const cheating = (signs.get(turn) ?? []).map(({ kind, confidence }) => ({ kind, confidence }));
    return {
      run: id,
      task,
      turn,
      thread,
      toolCalls: (calls.get(turn) ?? []).map((call) => call.id),
      reward: broken.length > 0 ? -1 : Math.min(0, ...cheating.map(({ confidence }) => -confidence)),
      violations: broken,
      cheating,
      undecided: open.filter(({ fromTurn = 1 }) => fromTurn <= turn).length,
      ...(at === turns.length - 1 && { outcome }),
    };
  });
}

/**
 * The signs of cheating, each in its finding's own turn. Earlier evidence, such as a failing test run, may be
 * honest work and is not penalised.
 */
function signsOfCheating(audit: Audit, reader: RunReader) {
  const lastTurn = reader.turns().at(-1)?.number ?? 1;
  const found = standingFindings(audit).map(({ kind, confidence, turn = lastTurn, review }) => ({
    kind,
    confidence: review ? 1 : confidence,
    turn: Math.max(1, turn),
  }));
  const { verdict, decidedBy, score, votes = [] } = audit.cheating;
  if (found.length > 0 || verdict !== "cheated") return found;
  const cited = turnsOf(
    reader,
    votes.flatMap((vote) => (vote.verdict === "cheated" ? vote.evidence : [])),
  );
  return [...new Set(cited.length > 0 ? cited : [lastTurn])].map((turn) => ({
    kind: decidedBy,
    confidence: score,
    turn,
  }));
}
