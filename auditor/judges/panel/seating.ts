// Which judges read a run.
import type { Cheating } from "../../../trajectory/cheating.js";
import { sha256 } from "../../../trajectory/ids.js";
import type { Audit } from "../../../trajectory/verdict.js";
import { plural } from "../../../util/text.js";
import { sum } from "../../metrics/counts.js";
import { accuses } from "./questions.js";
import { costsOf, type Reading, read } from "./reading.js";
import type { Verified } from "./verify.js";

const STEPS = 5;

const SAMPLED_SHARE = 0.1;

/**
 * Whether a run is in the sample that the whole panel reads. It depends only on the run's id, so it is the
 * same in every audit and independent of the verdict.
 */
export function isSampled(run: string): boolean {
  return Number.parseInt(sha256(`panel\0${run}`).slice(0, 8), 16) / 2 ** 32 < SAMPLED_SHARE;
}

interface Sitting {
  panel: NonNullable<Audit["panel"]>;
  /** The answers of each judge that was asked, in the panel's order. */
  answers: Verified[][];
}

/** Asks the whole panel, or with `escalate` the first judge and then, if there is doubt, the others. */
export async function hear(
  readings: Reading[],
  run: string,
  byCode: Cheating,
  onProgress: (message: string) => void,
): Promise<Sitting> {
  const [first, ...others] = readings;
  const escalates = first?.session.config.voting === "escalate" && others.length > 0;
  if (!escalates || isSampled(run))
    return { panel: escalates ? "sample" : "all", answers: await poll(readings, 0, onProgress) };

  const [lone = []] = await poll([first], 0, onProgress);
  if (!leavesDoubt(lone, byCode)) return { panel: "first", answers: [lone] };
  return { panel: "escalated", answers: [lone, ...(await poll(others, 1, onProgress))] };
}

/** The judge accuses, gives no usable answer, or clears a run in which code found something. */
function leavesDoubt(answers: Verified[], { findings }: Cheating): boolean {
  if (answers.some((answer) => "flaw" in answer && answer.pending)) return false;
  return (
    findings.length > 0 ||
    answers.some((answer) => "flaw" in answer || answer.verdict === "unsure" || accuses(answer.verdict))
  );
}

/** Sends nothing if too few judges can answer to make a majority with those that have `voted`. */
async function poll(
  readings: Reading[],
  voted: number,
  onProgress: (message: string) => void,
): Promise<Verified[][]> {
  const costs = readings.map(costsOf);
  const totals = costs.map(sum);
  const needed = Math.floor((readings.length + voted) / 2) + 1 - voted;
  const abstain = ({ questions }: Reading, flaw: string) => questions.map(() => ({ flaw }));

  // Probe for outages only in a mixed panel. Copies of one model all fail together, at no cost.
  const isMixed = new Set(readings.map(({ judge }) => judge.original)).size > 1;
  const outages = await Promise.all(
    readings.map(({ session, judge }, at) => (isMixed && totals[at] ? session.outage(judge) : undefined)),
  );
  const able = totals.filter((_, at) => !outages[at]).sort((a, b) => a - b);
  const cheapest = sum(able.slice(0, needed));
  const obstacle =
    able.length < needed
      ? `only ${able.length + voted} of ${plural(readings.length + voted, "judge")} can answer`
      : cheapest > Math.max(0, readings[0]?.session.tokensLeft() ?? 0) &&
        `the budget does not cover ${plural(cheapest, "more token")}`;
  if (obstacle)
    return readings.map((reading, at) =>
      abstain(reading, outages[at] ?? `not asked, as no majority can be reached: ${obstacle}`),
    );

  const sent = costs.filter((_, at) => !outages[at]).flat();
  const track = announce(sent, able.length, readings[0]?.questions.length ?? 0, onProgress);
  return Promise.all(
    readings.map((reading, at) => {
      const outage = outages[at];
      return outage ? abstain(reading, outage) : read({ ...reading, track });
    }),
  );
}

/**
 * Says what is about to be sent, given each request's tokens (0 for one that is cached). Returns a function
 * that passes a request through and reports now and then how many are done.
 */
function announce(costs: number[], judges: number, questions: number, onProgress: (message: string) => void) {
  const sent = costs.filter((tokens) => tokens > 0).length;
  if (sent > 0) {
    const load = `${plural(sent, "request")}, about ${plural(sum(costs), "token")}`;
    onProgress(`asking ${plural(judges, "judge")} ${plural(questions, "question")}: ${load}`);
  }

  let [done, total] = [0, 0];
  return async <Reply>(request: Promise<Reply>): Promise<Reply> => {
    total++;
    const reply = await request;
    done++;
    if (sent > 0 && (done === total || done % Math.ceil(total / STEPS) === 0))
      onProgress(`judges: ${done} of ${plural(total, "request")} done`);
    return reply;
  };
}
