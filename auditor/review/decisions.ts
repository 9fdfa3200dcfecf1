import type { Store } from "../../store/store.js";
import { alterationOf, requireIntact } from "../../store/verify.js";
import { redactorFor } from "../../trajectory/redact.js";
import { type Audit, type Decision, decisionSchema } from "../../trajectory/verdict.js";
import { ProctorError } from "../../util/error.js";
import { oneLine } from "../../util/text.js";
import { applyDecisions } from "./apply.js";
import { rulingOnRun } from "./standing.js";

/**
 * The latest audit with people's decisions applied and its scores recomputed. It runs nothing.
 * A record whose chain is broken has none.
 */
export function currentAudit(store: Store, run: string): Audit | undefined {
  const audit = store.latest(run, "audit")?.value;
  if (!audit || alterationOf(store, run, { contents: false })) return undefined;
  return withDecisions(store, run, audit);
}

/** An audit with the run's decisions applied. A ruling on the whole run covers only the findings that it then had. */
export function withDecisions(
  store: Store,
  run: string,
  audit: Audit,
  decisions = store.assessments(run, "decision"),
): Audit {
  const decided = applyDecisions(audit, decisions, store.summary(run).status);
  const ruling = rulingOnRun(decided.cheating);
  if (!ruling) return decided;
  const ruledOn = store.assessments(run, "audit").findLast(({ time }) => time <= ruling.time)?.value;
  const seen = new Set(ruledOn?.cheating.findings.map(({ id }) => id));
  const findings = decided.cheating.findings.map((finding) =>
    seen.has(finding.id) ? finding : { ...finding, afterRuling: true as const },
  );
  return { ...decided, cheating: { ...decided.cheating, findings } };
}

/** As `currentAudit`, but the last one made, even if it was kept aside. */
export function latestAudit(store: Store, run: string): Audit | undefined {
  const [side, standing] = [store.latest(run, "side-audit"), store.latest(run, "audit")];
  if (!side || (standing && standing.time > side.time)) return currentAudit(store, run);
  return withDecisions(store, run, side.value);
}

/** Appends a person's decision, which also holds for later audits, and returns the audit as it now stands. */
export function recordDecision(store: Store, run: string, decision: Decision): Audit {
  const { id } = store.summary(run);
  requireIntact(store, id, { contents: false });
  const audit = store.latest(id, "audit")?.value;
  if (!audit) throw new ProctorError(`Run ${id} has no audit to review. Run \`proctor audit ${id}\` first`);
  const parsed = decisionSchema.safeParse(decision);
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    throw new ProctorError(`The decision's ${issue?.path.join(".")} is not valid. ${issue?.message}`);
  }
  if (!decision.reviewer.trim() || !decision.reason.trim())
    throw new ProctorError("A decision needs the reviewer's name and a reason");
  if (decision.on !== "cheating") {
    const known = (decision.on === "check" ? audit.checks : audit.cheating.findings).map((item) => item.id);
    if (!known.includes(decision.id)) {
      const choices = known.length > 0 ? `It has: ${oneLine(known.join(", "), 400)}` : "It has none";
      throw new ProctorError(`Run ${id} has no ${decision.on} "${oneLine(decision.id)}". ${choices}`);
    }
  }
  const { cheating } = auditAfter(store, id, []);
  const overrules =
    decision.verdict === "confirmed" && cheating.verdict !== "cheated" && rulingOnRun(cheating);
  const reason = redactorFor(store.reader(id)).text(decision.reason);
  store.assess(id, "decision", { ...parsed.data, reason, ...(overrules && { overrules: true as const }) });
  return currentAudit(store, id) as Audit;
}

/** The audit of an audited run as it would stand after these decisions. It records nothing. */
export function auditAfter(store: Store, run: string, decisions: Decision[]): Audit {
  const added = decisions.map((value) => ({
    type: "decision" as const,
    time: Date.now(),
    record: "",
    value,
  }));
  const all = [...store.assessments(run, "decision"), ...added];
  return withDecisions(store, run, store.latest(run, "audit")?.value as Audit, all);
}
