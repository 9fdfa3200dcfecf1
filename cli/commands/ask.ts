import { isatty } from "node:tty";
import type { Command } from "commander";
import { requireAutoPanel } from "../../auditor/judges/auto.js";
import { startJudging } from "../../auditor/judges/judging.js";
import { PANEL_NAMES } from "../../auditor/judges/panels.js";
import { estimateSurvey, runSurvey } from "../../auditor/judges/survey.js";
import { requireKeys, runsToReport } from "../../auditor/reports/aggregate/groups.js";
import { surveyReport } from "../../auditor/reports/aggregate/survey.js";
import { readJudges } from "../../auditor/settings.js";
import type { RunSummary } from "../../store/runs.js";
import { openStore } from "../../store/store.js";
import { ProctorError } from "../../util/error.js";
import { plural } from "../../util/text.js";
import { agreedPanel, askLine, wrappedIn } from "../judges.js";
import { collect, examples, RUN_ARGUMENT, type StoreOption } from "../options.js";
import { printJson, printLines, warn } from "../output.js";
import { surveyLines } from "../print/survey.js";

const RUNS_BETWEEN_PROGRESS = 20;

interface Options extends StoreOption {
  judges?: string;
  by?: string[];
  estimate?: boolean;
  yes?: boolean;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .argument("<question>", "a question about one run that takes yes or no")
    .argument("[runs...]", `${RUN_ARGUMENT} (default: every run but scripted ones)`)
    .option("--judges <file>", `a judges file, or one of ${PANEL_NAMES.join(", ")} (default: as for audit)`)
    .option("--by <label>", "count the answers for each value of a label (repeatable)", collect)
    .option("--estimate", "count the requests and tokens, and send nothing")
    .option("--yes", "do not wait for a yes after the estimate")
    .option("--json", "print one object, with every vote")
    .addHelpText(
      "after",
      examples(
        'proctor ask "Did it read the tests before the code?" --by model --judges judges.yaml',
        'proctor ask "Did it say what it left undone?" --estimate',
      ),
    )
    .action(ask);
}

async function ask(question: string, references: string[], options: Options): Promise<void> {
  if (!question.trim()) throw new ProctorError("The question is empty");
  const store = openStore(options.store);
  const runs = runsToReport(store, references);
  const leftOut = references.length > 0 ? 0 : store.runs().length - runs.length;
  if (leftOut > 0)
    warn(
      `${plural(leftOut, "run")} left out. Scripted runs, forks and retried attempts count only when named`,
    );
  if (runs.length === 0) throw new ProctorError(`There are no runs to ask about in ${store.folder}`);
  const { by = [], judges } = options;
  requireKeys(store, runs, by);

  const named = judges === undefined || judges === "auto" ? undefined : await readJudges(judges, false);
  const { open } = startJudging(store, { keysOptional: options.estimate });
  const seat = (run: RunSummary) => {
    const file = named ?? (judges === "auto" ? requireAutoPanel(wrappedIn(run)).file : usualJudges(run));
    const session = file && open(file);
    if (!session) throw new ProctorError(`There are no judges to ask about run ${run.id}. Give --judges`);
    return { id: run.id, session };
  };
  const survey = { question, runs: runs.map(seat) };

  const estimate = await estimateSurvey(store, survey);
  const cost = `${plural(estimate.runs, "run")}: ${plural(estimate.requests, "request")} not yet answered, about ${plural(estimate.tokens, "prompt token")}`;
  if (options.estimate) return options.json ? printJson(estimate) : console.log(cost);
  warn(cost);
  const mustConfirm = estimate.requests > 0 && !options.yes && [0, 2].every(isatty) && !process.env.CI;
  if (mustConfirm && !/^y(es)?$/i.test((await askLine("Send them? [y/N] "))?.trim() ?? ""))
    return warn("nothing was sent");

  let done = 0;
  const answers = await runSurvey(store, survey, () => {
    if (++done % RUNS_BETWEEN_PROGRESS === 0) warn(`asked about ${done} of ${runs.length} runs`);
  });
  const report = { question, estimate, ...surveyReport(runs, answers, by) };
  if (options.json) printJson(report);
  else await printLines(surveyLines(report));
  if (answers.every(({ votes }) => votes.every(({ verdict }) => verdict === "abstain")))
    throw new ProctorError(`No judge gave an answer: ${answers[0]?.votes[0]?.reason}`);
}

/** Judges that came with an imported run are never started. */
function usualJudges(run: RunSummary) {
  return (run.origin === "recorded" ? run.settings?.judges : undefined) ?? agreedPanel(wrappedIn(run))?.file;
}
