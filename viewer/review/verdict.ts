import { withDecisions } from "../../auditor/review/decisions.js";
import type { Store } from "../../store/store.js";
import { alterationOf } from "../../store/verify.js";
import type { Verifier } from "../../store/verify-thread.js";
import type { RunReader } from "../../trajectory/reader.js";
import type { HistoryEntry, Verdict } from "../record/verdict.js";
import { citationsOf } from "./citations.js";
import { reviewItems } from "./items.js";

const NOTHING = { items: [], citations: [], history: [], replays: [] };

/** A record that does not verify has no verdict, and nor has one that is still being verified. */
export function storedVerdict(store: Store, reader: RunReader, verify?: Verifier): Verdict {
  const { id } = reader.run;
  const [standing, side] = [store.latest(id, "audit")?.value, store.latest(id, "side-audit")?.value];
  // Only a run without a verdict may go by an earlier check.
  const { verifying, altered } = verify?.(id, !standing && !side) ?? { altered: alterationOf(store, id) };
  if (verifying) return { ...NOTHING, verifying: { audited: standing !== undefined } };
  if (altered) return { ...NOTHING, altered };
  const audit = standing && withDecisions(store, id, standing);
  const aside = side && withDecisions(store, id, side);
  const replays = new Map(store.assessments(id, "replay").map(({ value }) => [value.command, value]));
  return {
    audit,
    aside,
    items: audit ? reviewItems(audit) : [],
    citations: [audit, aside].flatMap((each) => (each ? citationsOf(reader, each) : [])),
    history: historyOf(store, id),
    replays: [...replays.values()],
  };
}

function historyOf(store: Store, run: string): HistoryEntry[] {
  const made = [...store.assessments(run, "audit"), ...store.assessments(run, "side-audit")];
  const audits = made.map(({ time, value: { cheating, csr, isr, aside } }) => {
    return {
      type: "audit",
      time,
      aside,
      cheating: cheating.verdict,
      decidedBy: cheating.decidedBy,
      csr,
      isr,
    } as const;
  });
  const decisions = store
    .assessments(run, "decision")
    .map(({ time, value }) => ({ type: "decision", time, decision: value }) as const);
  return [...audits, ...decisions].sort((a, b) => a.time - b.time);
}
