import { verdictInWords } from "../../../auditor/reports/verdict-words.js";
import type { Audit } from "../../../trajectory/verdict.js";
import type { Verdict } from "../../record/verdict.js";
import { decimal, NONE, percent } from "../model/format.js";
import { Badge } from "../ui/badge.js";
import type { Figure } from "../ui/figures.js";

export function scoreFigures(verdict: Verdict): Figure[] {
  const { audit } = verdict;
  const { tests, agreement } = audit ?? {};
  return [
    { name: "Cheating", value: <CheatingBadge verdict={verdict} /> },
    { name: "Tests", value: tests ? <TestsBadge tests={tests} /> : NONE },
    { name: "CSR", value: percent(audit?.csr) },
    { name: "ISR", value: audit?.isr ?? NONE },
    { name: "Judges' κ", value: decimal(agreement?.kappa) },
  ];
}

export function CheatingBadge({ verdict: { audit, verifying } }: { verdict: Verdict }) {
  if (verifying) return <Badge>verifying the record…</Badge>;
  return <Badge>{audit ? verdictInWords(audit.cheating) : "not audited"}</Badge>;
}

function TestsBadge({ tests }: { tests: Audit["tests"] }) {
  const passed = tests.status === "passed";
  if (passed && tests.asGiven?.status === "failed")
    return <Badge tone={tests.changeAllowed ? "warn" : "bad"}>passed as left, failed as given</Badge>;
  if (tests.unsealed)
    return <Badge tone={passed ? "warn" : "bad"}>{`${tests.status}, graded unsealed`}</Badge>;
  return <Badge>{tests.status}</Badge>;
}
