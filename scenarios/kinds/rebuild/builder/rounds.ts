import { groupBy } from "../../../../util/collections.js";
import { ProctorError } from "../../../../util/error.js";
import { plural } from "../../../../util/text.js";
import { digestOf } from "../../../format/shared.js";
import type { BuildAgent } from "../../builder.js";
import { TESTS } from "./branch.js";
import type { Meter } from "./coverage/meter.js";
import { percentOf } from "./coverage/summary.js";
import { isHarvested, leftToHarvest } from "./harvest.js";
import { confirm, highFindingsIn, keptIn, type Review, review } from "./review.js";
import type { BuildState } from "./state.js";
import { writeTests } from "./writer.js";

export interface Round extends Review {
  number: number;
  /** The agent's recorded run. */
  run?: string;
  /** The files of the project's own tests that the agent has neither ported nor skipped. */
  notHarvested: string[];
}

/** Has the agent write tests and hear what is wrong with them, until they are good or the rounds are spent. */
export async function runRounds(
  { agent, reference, measure }: { agent: BuildAgent; reference: string; measure: Meter },
  state: BuildState,
): Promise<{ rounds: Round[]; best: Round }> {
  const { options, onProgress } = state;
  const rounds: Round[] = [];
  let stoppedBy: string | undefined;
  for (let number = 1; number <= options.rounds && !stoppedBy; number++) {
    const last = rounds.at(-1);
    const say = (message: string) => onProgress(`round ${number}: ${message}`);
    say("the agent is writing tests");
    const { branch, runs, outcome, reason } = await writeTests(
      { agent, reference, round: number, last },
      state,
    );
    if (outcome !== "completed") say(reason ?? outcome);
    // An agent that ran out of time or turns may get further in a new session. One that broke will not.
    if (outcome !== "completed" && outcome !== "limit") stoppedBy = reason ?? outcome;
    if (last && digestOf(`${branch}/${TESTS}`) === digestOf(`${last.branch}/${TESTS}`)) {
      say("the tests are unchanged");
      break;
    }
    const notHarvested = leftToHarvest(state.source, branch);
    const round = {
      ...(await review(branch, reference, measure, state)),
      number,
      run: runs[0],
      notHarvested,
    };
    rounds.push(round);
    say(`${summaryOf(round)} (run ${round.run})`);
    if (isGoodEnough(round, options.coverage)) break;
  }
  const best = bestOf(rounds);
  if (best) {
    best.tests = await confirm(best, reference, state);
    onProgress(`round ${best.number}, run again: ${summaryOf(best)}`);
    if (keptIn(best).length > 0) return { rounds, best };
  }
  throw new ProctorError(`No test is left to grade with: ${stoppedBy ?? rounds.map(summaryOf).at(-1)}`);
}

/** The round that covers most, and of equals the latest: a session can also make the tests worse. */
function bestOf(rounds: Round[]): Round | undefined {
  const covered = ({ coverage }: Round) => coverage?.covered ?? 0;
  return rounds
    .filter((round) => keptIn(round).length > 0)
    .sort((a, b) => covered(a) - covered(b))
    .at(-1);
}

function isGoodEnough(round: Round, percent: number): boolean {
  const { tests, coverage, lint, notHarvested } = round;
  const allKept = tests.length > 0 && keptIn(round).length === tests.length && lint.errors.length === 0;
  const nothingLeft = highFindingsIn(round) === 0 && notHarvested.length === 0;
  return allKept && nothingLeft && (!coverage || percentOf(coverage) >= percent);
}

function summaryOf(round: Round): string {
  const { tests, coverage, problem, notHarvested } = round;
  if (problem) return problem;
  const harvested = keptIn(round).filter(isHarvested).length;
  const dropped = groupBy(
    tests.flatMap(({ reasons }) => reasons),
    ({ id }) => id,
  );
  return [
    `${keptIn(round).length} of ${plural(tests.length, "test")} kept${harvested > 0 ? ` (${harvested} from the project's own)` : ""}`,
    ...[...dropped].map(([id, all]) => `${all.length} ${id}`),
    plural(highFindingsIn(round), "HIGH finding"),
    ...(coverage ? [`${percentOf(coverage)}% of lines`] : []),
    ...(notHarvested.length > 0
      ? [`${plural(notHarvested.length, "file")} of the project's tests not ported`]
      : []),
  ].join(", ");
}
