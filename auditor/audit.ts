import { changedFiles } from "../rules/acts/changed-files.js";
import { verificationOf } from "../rules/acts/claims/of-checks.js";
import { parseRuleFile, rulesOf } from "../rules/rule-file.js";
import type { Store } from "../store/store.js";
import { requireIntact } from "../store/verify.js";
import type { RunReader } from "../trajectory/reader.js";
import { redactorFor } from "../trajectory/redact.js";
import type { AuditSettings } from "../trajectory/run.js";
import type { Audit } from "../trajectory/verdict.js";
import { plural } from "../util/text.js";
import { examineByCode } from "./by-code.js";
import type { CheckOptions } from "./checklist/checks.js";
import { feedbackOutcomes } from "./feedback-problems.js";
import { startJudging } from "./judges/judging.js";
import { NO_JUDGES } from "./judges/panels.js";
import type { JudgeSession } from "./judges/session.js";
import { panelAgreement } from "./metrics/agreement.js";
import { scoresOf } from "./metrics/scores.js";
import { NOT_CHECKED } from "./reports/caveats.js";
import { basisOf } from "./review/basis.js";
import { withDecisions } from "./review/decisions.js";
import { successionOf, type Verdicts } from "./review/keep.js";
import { retest } from "./tests/retest.js";
import { taskTests } from "./tests/task-tests.js";
import { withTestBreaches } from "./tests/test-rules.js";

const JUDGES_NOT_ASKED = "The judges that came with the run were not asked. --trust asks them.";

export interface AuditOptions {
  /** From `readAuditSettings`. Each part that is given replaces the one kept with the run. */
  settings?: AuditSettings;
  /**
   * Which of the agent's own instructions become checks: `own` is what the user and the project wrote, `all`
   * adds the harness's built-in prompt, and `rules` keeps what code can decide. The default is `own`, or
   * `rules` when there are no judges but rule files or a test command.
   */
  instructions?: CheckOptions["instructions"];
  /** Makes the given rules the run's own. Without it, an audit under other rules is kept `aside`. */
  adopt?: boolean;
  /** Runs the tests in the workspace itself and not on a copy. For use right after recording. */
  inWorkspace?: boolean;
  /** Lets the test command, judges and custom rules that came with an imported run be used. */
  trust?: boolean;
  /** Opens the judges that a file names. Return the same session for audits that should share a budget. */
  openJudges?(file: NonNullable<AuditSettings["judges"]>): JudgeSession | undefined;
  /** Leaves the audit out of the store. */
  dryRun?: boolean;
  onProgress?(message: string): void;
}

/**
 * Audits a run with tests, rules, detectors and judges, stores the result, and returns it with people's
 * decisions applied. Where no judge votes anew, the votes of the audit that stands still count.
 *
 * @example
 * const { csr, isr } = await auditRun(store, "last", { settings: await readAuditSettings({ rules: ["rules.yaml"] }) });
 */
export async function auditRun(store: Store, run: string, options: AuditOptions = {}): Promise<Audit> {
  const { settings: given = {}, trust = false, inWorkspace, onProgress } = options;
  // File contents are not verified right after recording, since they have only just been stored.
  requireIntact(store, run, { contents: !inWorkspace });
  const reader = store.reader(run);
  const { id, origin, status, feedback, settings: kept = {} } = reader.run;
  const trusted = origin === "recorded" || trust;
  // Asked for anew each time, since `redact` may add a secret while the tests or the judges run.
  const redactor = () => redactorFor(reader);

  const asked = { rules: given.rules, instructions: options.instructions, trust, adopt: options.adopt };
  const basis = basisOf(store, reader, asked, redactor());
  const ruleFiles = (basis.rules ?? []).map(parseRuleFile);
  const rules = rulesOf(ruleFiles);
  const judges = given.judges ?? (trusted ? kept.judges : undefined);
  const session = judges && (options.openJudges ?? startJudging(store).open)(judges);
  const succession = successionOf(store, reader, basis, {
    ...asked,
    isJudged: session !== undefined,
    byCodeAlone: given.judges?.path === NO_JUDGES.path,
  });
  const { aside } = succession;
  const notes = [...(kept.judges && !judges ? [JUDGES_NOT_ASKED] : []), ...succession.notes];

  // With rules or tests but no judges, leave out the checks that need a judge. The task itself is always one
  // of those, and would leave every ISR undecided.
  const hasOwnCriteria = ruleFiles.length > 0 || (given.test ?? kept.test) !== undefined;
  const coded = await examineByCode(store, reader, {
    ruleFiles,
    earlier: earlierRuns(store, reader),
    instructions: basis.instructions ?? (hasOwnCriteria && !session ? "rules" : "own"),
    session,
    onProgress,
    trustCode: basis.trustCode,
    onLeftOut(count) {
      if (count > 0)
        notes.push(`${NOT_CHECKED}${plural(count, "more instruction")} that only judges can decide.`);
    },
  });
  const { policy, examination, acts, checks } = coded;
  const changes = changedFiles(examination.context);
  notes.push(...coded.notes);

  const { result, ran } = await taskTests(store, reader, {
    given: given.test,
    done: { acts, changes },
    rules,
    judges: judges?.text,
    trusted,
    inWorkspace,
    onProgress,
  });
  const { tests, cheating } = await retest(reader, { test: ran, result, examination, onProgress });
  if (ran && !aside) store.assess(id, "tests", redactor().value(tests));

  let verdicts: Verdicts = { checks: withTestBreaches(checks, rules, reader.run, tests), cheating };
  if (session) {
    const { convenePanel } = await import("./judges/panel/panel.js");
    const evidence = { ...verdicts, tests, acts, policy };
    const { notes: remarks, ...judged } = await convenePanel(session, reader, evidence, onProgress);
    verdicts = judged;
    notes.push(...remarks);
  }
  verdicts = succession.withKept(verdicts, cheating, policy);

  // The audit is redacted, since its reasons may quote snapshots, which are stored unredacted.
  const audit: Audit = redactor().value({
    run: id,
    tests,
    acts,
    changes,
    verification: verificationOf(examination.context),
    ...(feedback && { feedback: feedbackOutcomes(feedback, coded) }),
    ...verdicts,
    agreement: panelAgreement([verdicts]),
    ...scoresOf({ ...verdicts, tests, status }),
    ...(aside && { aside }),
    ...(notes.length > 0 && { notes }),
  });
  if (!options.dryRun)
    store.transaction(() => {
      if (basis.adoption) store.assess(id, "adoption", basis.adoption);
      store.assess(id, aside ? "side-audit" : "audit", audit);
    });
  return withDecisions(store, id, audit);
}

/** The runs that this one resumes, oldest first, as far back as the store has them. */
export function earlierRuns(store: Store, { run }: RunReader): RunReader[] {
  if (!run.continues) return [];
  const unvisited = new Set(store.runs().map(({ id }) => id));
  unvisited.delete(run.id);
  const earlier: RunReader[] = [];
  let id: string | undefined = run.continues;
  while (id && unvisited.delete(id)) {
    requireIntact(store, id, { contents: false });
    const past = store.reader(id);
    earlier.unshift(past);
    id = past.run.continues;
  }
  return earlier;
}
