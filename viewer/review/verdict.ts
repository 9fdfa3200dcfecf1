import { currentAudit, withDecisions } from "../../auditor/review/decisions.js";
import type { Store } from "../../store/store.js";
import { alterationOf, type CheckOptions } from "../../store/verify.js";
import type { RunReader } from "../../trajectory/reader.js";
import type { HistoryEntry, Verdict } from "../record/verdict.js";
import { citationsOf } from "./citations.js";
import { reviewItems } from "./items.js";

const WHILE_VIEWING: CheckOptions = { contents: false, polling: true };

/** A record that does not verify has no verdict. */
export function storedVerdict(store: Store, reader: RunReader, check: CheckOptions = WHILE_VIEWING): Verdict {
  const { id } = reader.run;
  const altered = alterationOf(store, id, check);
  if (altered) return { altered, items: [], citations: [], history: [], replays: [] };
  const audit = currentAudit(store, id, check);
  const side = store.latest(id, "side-audit")?.value;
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
