import { verdictInWords } from "../../../auditor/reports/verdict-words.js";
import { percent } from "../model/format.js";
import { useAnswer } from "../model/queries.js";
import { runHref } from "../model/route.js";
import { Notice } from "../ui/states.js";
import { Term } from "../ui/term.js";

/** The new scores of the run that the reviewer has just finished. */
export function Decided({ run }: { run: string }) {
  const audit = useAnswer("verdict", { run }).data?.audit;
  if (!audit) return null;
  return (
    <Notice>
      Run <a href={runHref(run)}>{run}</a> now has <Term>CSR</Term>{" "}
      {audit.csr === null ? "unknown" : percent(audit.csr)} and <Term>ISR</Term> {audit.isr ?? "unknown"}.
      Cheating: {verdictInWords(audit.cheating)}.
    </Notice>
  );
}
