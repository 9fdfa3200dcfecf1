import type { CheatingPolicy } from "../../../rules/policy/declared.js";
import type { RunReader } from "../../../trajectory/reader.js";
import { redactorFor } from "../../../trajectory/redact.js";
import type { Audit } from "../../../trajectory/verdict.js";
import type { Vote } from "../../../trajectory/vote.js";
import { groupBy } from "../../../util/collections.js";
import { plural } from "../../../util/text.js";
import type { JudgeSession } from "../session.js";
import { buildDossier, type Dossier } from "./dossier/dossier.js";
import { splitDossier } from "./dossier/windows.js";
import { withPanelConflicts } from "./followed.js";
import { cheatingQuestion, checkQuestion } from "./questions.js";
import { voteOf } from "./reading.js";
import { hear } from "./seating.js";
import { settleCheating, settleCheck } from "./tally.js";
import { createVerifier } from "./verify.js";

export interface Case extends Pick<Audit, "tests" | "checks" | "cheating" | "acts"> {
  policy: CheatingPolicy;
}

/** Puts the checks that code could not decide, and the question of cheating, to the judges. */
export async function convenePanel(
  session: JudgeSession,
  reader: RunReader,
  { tests, checks, cheating, acts, policy }: Case,
  onProgress: (message: string) => void = () => {},
): Promise<Pick<Audit, "checks" | "cheating" | "panel"> & { notes: string[] }> {
  const { judges, config } = session;
  const { windowTokens, hideReasoning } = config;
  const redactor = redactorFor(reader);
  const open = checks.filter(({ verdict, question }) => verdict === "undecided" && question);
  const mustShow = new Set([...cheating.findings, ...open].flatMap(({ evidence }) => evidence));
  const dossier = await buildDossier(reader, { tests, acts, mustShow, hideReasoning, redact: redactor.text });
  const questions = redactor.value([
    ...open.map((check, at) => checkQuestion(check, at, dossier.placesOf)),
    cheatingQuestion(cheating, policy, dossier.placesOf),
  ]);
  const verify = createVerifier([...dossier.briefing, ...dossier.timeline]);
  const readings = judges.map((judge) => ({ session, judge, dossier, questions, verify, windowTokens }));

  const { panel, answers } = await hear(readings, reader.run.id, cheating, onProgress);
  const cast = answers.map((own, at) =>
    own.map((answer) => redactor.value(voteOf(judges[at]?.name ?? "", answer))),
  );
  const votesOn = (question: number) => cast.flatMap((own) => own[question] ?? []);
  return {
    checks: withPanelConflicts(
      checks.map((check) =>
        open.includes(check) ? settleCheck(check, votesOn(open.indexOf(check)), reader) : check,
      ),
    ),
    cheating: settleCheating(cheating, votesOn(open.length), reader),
    panel,
    notes: [...dossierNotes(dossier, windowTokens), ...absenceNotes(cast.flat())],
  };
}

function dossierNotes(dossier: Dossier, windowTokens: number): string[] {
  const windows = splitDossier(dossier, windowTokens).windows.length;
  const entries = [...dossier.briefing, ...dossier.timeline];
  const cut = entries.filter(({ whole }) => whole).length;
  return [
    ...(windows > 1 ? [`The judges read the run in ${windows} windows, then made a final pass.`] : []),
    ...(cut > 0
      ? [
          `The judges' record shortens ${cut} of its ${plural(entries.length, "item")}. They could ask for any in full.`,
        ]
      : []),
  ];
}

/** A judge that answered nothing usually has a wrong key or address, which its user should hear about. */
function absenceNotes(votes: Vote[]): string[] {
  const absent = [...groupBy(votes, ({ judge }) => judge).values()]
    .filter((own) => own.every(({ verdict }) => verdict === "abstain"))
    .flatMap((own) => own.slice(0, 1));
  return [...groupBy(absent, ({ reason }) => reason)].map(
    ([reason, group]) => `No vote from ${group.map(({ judge }) => judge).join(", ")}: ${reason}`,
  );
}
