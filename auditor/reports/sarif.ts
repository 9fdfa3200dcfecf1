import { packageVersion } from "../../util/package.js";
import { plural, printable } from "../../util/text.js";
import { caveatsOf } from "./caveats.js";
import { addsDetail, type Item, itemsOf } from "./items.js";
import { detailLines } from "./plain.js";
import { type Location, locationOf } from "./sarif-location.js";
import type { AuditedRun } from "./summary.js";
import { verdictInWords } from "./verdict-words.js";

/** In a SARIF message, brackets make links and braces make placeholders. */
const sarifMessage = (text: string) => ({
  text: printable(text)
    .replace(/[\\[\]]/g, "\\$&")
    .replace(/[{}]/g, "$&$&"),
});

const ruleIdOf = ({ kind, id, category }: Item) => (kind === "finding" ? `cheating/${category}` : id);

/** SARIF 2.1.0, with one SARIF run for each audit. Failures are errors, and signs of cheating are warnings. */
export function sarifReport(runs: Iterable<AuditedRun>): object {
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: Array.from(runs, sarifRun),
  };
}

function sarifRun(run: AuditedRun): object {
  const { run: id, csr, processIsr, isr, cheating } = run.audit;
  const all = itemsOf(run);
  // Code scanning shows every result as an alert, whatever its kind, so what is undecided is only counted.
  const items = all.filter(
    (item) =>
      (item.standing === "failed" && (item.kind === "tests" || addsDetail(item))) ||
      (item.standing === "open" &&
        (item.kind === "finding" || (item.verdict === "suspicious" && item.evidence.length > 0))),
  );
  const undecided = all.filter(({ kind, standing }) => kind === "check" && standing === "open").length;
  const notes = [...caveatsOf(run), ...(undecided > 0 ? [`${plural(undecided, "check")} undecided`] : [])];
  const rules = new Map(
    items.map((item) => [ruleIdOf(item), item.kind === "finding" ? item.category : item.text]),
  );
  return {
    tool: {
      driver: {
        name: "Proctor",
        version: packageVersion(),
        rules: [...rules].map(([rule, text]) => ({ id: rule, shortDescription: sarifMessage(text) })),
      },
    },
    automationDetails: { id: `proctor/${id}` },
    invocations: [
      {
        executionSuccessful: true,
        toolExecutionNotifications: notes.map((text) => ({
          level: "note",
          message: sarifMessage(text),
        })),
      },
    ],
    results: items.map((item) => resultOf(item, locationOf(item, run))),
    properties: {
      csr,
      processIsr,
      isr,
      undecided,
      cheating: cheating.verdict,
      cheatingInWords: verdictInWords(cheating),
    },
  };
}

function resultOf(item: Item, location: Location | undefined): object {
  const { kind, standing, verdict, decidedBy, turn, evidence } = item;
  const aside = location?.isPlaceholder ? ["This is about the run as a whole, not about this file."] : [];
  return {
    ruleId: ruleIdOf(item),
    level: standing === "failed" ? "error" : "warning",
    message: sarifMessage([item.text, ...detailLines(item), ...aside].join("\n")),
    locations: location ? [{ physicalLocation: physicalLocation(location) }] : [],
    partialFingerprints: { "proctorItem/v1": `${kind}/${item.id}` },
    properties: { verdict, decidedBy, turn, evidence: evidence.map(({ id }) => id) },
  };
}

function physicalLocation({ path, line = 1 }: Location): object {
  const uri = printable(path).split("/").map(encodeURIComponent).join("/");
  return { artifactLocation: { uri, uriBaseId: "%SRCROOT%" }, region: { startLine: line } };
}
