import "./sections.css";
import type { ReactNode } from "react";
import { verdictInWords } from "../../../auditor/reports/verdict-words.js";
import type { Audit, PanelAgreement, TestResult } from "../../../trajectory/verdict.js";
import type { HistoryEntry } from "../../record/verdict.js";
import { dateTime, decimal, NONE, percent, sentence, visible } from "../model/format.js";
import { Badge } from "../ui/badge.js";
import { Recorded } from "../ui/recorded.js";
import { Table } from "../ui/table.js";
import { AgreementTables } from "./agreement.js";
import { CheckBody, FindingBody } from "./item-bodies.js";
import { Votes } from "./votes.js";

function Section({ title, note, children }: { title: string; note: string; children: ReactNode }) {
  return (
    <details className="section">
      <summary>
        <strong>{title}</strong> <span className="muted">{note}</span>
      </summary>
      <div className="stack">{children}</div>
    </details>
  );
}

export function TestsSection({ tests }: { tests: Audit["tests"] }) {
  if (tests.status === "none") return null;
  return (
    <Section
      title="Tests"
      note={tests.asGiven ? `${tests.status} as left, ${tests.asGiven.status} as given` : tests.status}
    >
      <TestRun name="As the agent left them" result={tests} />
      {tests.asGiven && <TestRun name="With the original tests restored" result={tests.asGiven} />}
    </Section>
  );
}

function TestRun({ name, result }: { name: string; result: TestResult }) {
  const failures = result.cases?.filter(({ status }) => status === "failed" || status === "error") ?? [];
  const lines = failures.map((failure) => `✕ ${failure.name}: ${failure.message ?? failure.status}`);
  return (
    <>
      <p className="inline">
        <Badge>{result.status}</Badge> {name}{" "}
        <code className="muted clip">{visible(result.command ?? "")}</code>
      </p>
      <Recorded mono text={[result.reason, ...lines, result.output].filter(Boolean).join("\n")} />
    </>
  );
}

export function AgreementSection({ agreement }: { agreement: PanelAgreement }) {
  if (!agreement.judges?.length) return null;
  return (
    <Section title="Judges' agreement" note={`κ ${decimal(agreement.kappa)}, α ${decimal(agreement.alpha)}`}>
      <AgreementTables agreement={agreement} />
    </Section>
  );
}

type Scores = Pick<Audit, "csr" | "isr"> & { cheating: Parameters<typeof verdictInWords>[0] };

const scoresInWords = ({ cheating, csr, isr }: Scores) =>
  `${verdictInWords(cheating)}, CSR ${percent(csr)}, ISR ${isr ?? NONE}`;

export function AsideSection({ audit }: { audit?: Audit }) {
  if (!audit) return null;
  const failedFirst = audit.checks.toSorted(
    (a, b) => Number(b.verdict === "fail") - Number(a.verdict === "fail"),
  );
  return (
    <Section title="Audit kept aside" note={scoresInWords(audit)}>
      <p className="muted">
        It was made under other rules, or without the judges, and changes no score. With <code>--adopt</code>,
        an audit stands.
      </p>
      {audit.cheating.findings.map((finding) => (
        <div key={finding.id} className="stack">
          <h3>{sentence(finding.kind)}</h3>
          <FindingBody finding={finding} />
        </div>
      ))}
      <Votes votes={audit.cheating.votes} />
      {failedFirst.map((check) => (
        <div key={check.id} className="stack">
          <h3>
            <Badge>{check.verdict}</Badge> {visible(check.id)}
          </h3>
          <CheckBody check={check} />
          <Votes votes={check.votes} />
        </div>
      ))}
    </Section>
  );
}

export function HistorySection({ history }: { history: HistoryEntry[] }) {
  const rows = history.map((entry) => {
    if (entry.type === "audit")
      return [
        dateTime(entry.time),
        entry.aside ? "audit, kept aside" : "audit",
        scoresInWords({ ...entry, cheating: { verdict: entry.cheating, decidedBy: entry.decidedBy } }),
      ];
    const { decision } = entry;
    const subject = decision.on === "cheating" ? decision.on : decision.id;
    return [
      dateTime(entry.time),
      visible(decision.reviewer),
      visible(`${subject} → ${decision.verdict}: ${decision.reason}`),
    ];
  });
  return (
    <Section title="History" note="every audit and decision">
      <Table columns={["When", "Who", "What"]} rows={rows} />
    </Section>
  );
}
