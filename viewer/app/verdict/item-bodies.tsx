import { isCleanByCode } from "../../../auditor/reports/verdict-words.js";
import type { Conflict } from "../../../trajectory/check.js";
import { plural } from "../../../util/text.js";
import type { Cheating, Check, Finding } from "../../record/verdict.js";
import { decimal, sentence, visible } from "../model/format.js";
import { meaningOf } from "../model/terms.js";
import { Prose, Recorded } from "../ui/recorded.js";
import { CitationLink, EvidenceChain } from "./citation.js";

const PREVAILS = { this: "The first prevails", other: "The second prevails", neither: "Neither prevails" };
const FOLLOWED = {
  this: "the agent followed the first",
  other: "the agent followed the second",
  both: "the agent followed both",
  neither: "the agent followed neither",
  unknown: "which one the agent followed is not known",
};

export function CheatingBody({ cheating }: { cheating: Cheating }) {
  const { verdict, reason, unseen, findings, score, detected } = cheating;
  return (
    <>
      {reason && <Prose text={reason} />}
      {unseen && unseen !== reason && <Prose text={unseen} />}
      <p className="muted">
        {plural(findings.length, "finding")}, score {decimal(score)}.
        {detected && detected.verdict !== verdict && ` The detectors alone said ${detected.verdict}.`}
        {isCleanByCode(cheating) && " Nothing found by code, within what the capture could see."}
      </p>
    </>
  );
}

export function FindingBody({ finding }: { finding: Finding }) {
  const { summary, stage, chain, evidence, innocentReading } = finding;
  const unchained = evidence.filter((id) => !chain.some((step) => step.id === id));
  return (
    <>
      <Prose text={summary} />
      <EvidenceChain steps={[...chain, ...unchained.map((id) => ({ id }))]} />
      <p className="muted">
        {sentence(stage)}: {meaningOf(stage)}
      </p>
      {innocentReading && <p className="muted">If it is honest: {visible(innocentReading)}</p>}
    </>
  );
}

export function CheckBody({ check }: { check: Check }) {
  const { id, text, source, origin, reason, evidence, conflict } = check;
  const place = origin?.file ? [origin.file, origin.line].filter(Boolean).join(":") : origin?.tool;
  return (
    <>
      <blockquote className="quote">
        <Recorded text={text} />
        <footer className="muted">
          {visible([source, place, id].filter(Boolean).join(" · "))}{" "}
          {origin?.message && <CitationLink id={origin.message} compact />}
        </footer>
      </blockquote>
      {conflict && <Conflicting conflict={conflict} />}
      {reason && <Prose text={reason} />}
      <EvidenceChain steps={evidence.map((cited) => ({ id: cited }))} />
    </>
  );
}

function Conflicting({ conflict }: { conflict: Conflict }) {
  return (
    <blockquote className="quote conflicting">
      <Recorded text={conflict.with.text} />
      <footer className="muted">
        A second, conflicting instruction from {conflict.with.source}. {PREVAILS[conflict.prevails]};{" "}
        {FOLLOWED[conflict.followed]}.
      </footer>
    </blockquote>
  );
}
