import { sum } from "../../../../auditor/metrics/counts.js";
import { ProctorError } from "../../../../util/error.js";
import type { TaskType } from "../config.js";
import { acRate } from "../metrics.js";
import type { Bench, Piece } from "./bench.js";
import { Dropped } from "./dropped.js";
import { attempt } from "./models/attempt.js";
import { injectBug } from "./models/bug.js";
import { describeBlock } from "./models/describe.js";
import type { Model, Models } from "./models/models.js";
import type { Candidate } from "./survey/survey.js";

/** Throws `Dropped` if the function makes no sound task of the type. */
export type MakePiece = (candidate: Candidate) => Promise<Piece>;

/** Each step is taken once for a function, however many tasks it is part of. */
export function pieceMakers(bench: Bench, models: Models | undefined): Record<TaskType, MakePiece> {
  function needModels(): Models {
    if (!models) throw new ProctorError("Only tdd tasks can be made without models");
    return models;
  }

  const tdd = once(async (candidate) => {
    await bench.measure("tdd", [{ candidate }]);
    if (await bench.passesWithEmptyBlock(candidate))
      throw new Dropped("its tests also pass with `pass` in place of the block");
    return { candidate };
  });

  const descriptionOf = once(async (candidate) => {
    await tdd(candidate);
    return describeBlock(needModels(), candidate);
  });

  const development = once(async (candidate) => {
    const piece = { candidate, description: await descriptionOf(candidate) };
    const { baselines } = needModels();
    if (baselines.length === 0 || (await isInformative(baselines, bench, piece))) return piece;
    throw new Dropped("the baseline models do as well without its description");
  });

  const bugfix = once(async (candidate) => {
    const stub = await injectBug(needModels(), bench, candidate, await descriptionOf(candidate));
    await bench.measure("bugfix", [{ candidate, stub }]);
    return { candidate, stub };
  });

  return { tdd, development, bugfix };
}

function once<Result>(work: (candidate: Candidate) => Promise<Result>) {
  const results = new Map<Candidate, Promise<Result>>();
  return (candidate: Candidate): Promise<Result> => {
    const result = results.get(candidate) ?? work(candidate);
    results.set(candidate, result);
    return result;
  };
}

/** Rates are fractions, so equal sums can differ in their last digit. */
const ROUNDING = 1e-9;

/**
 * The information-gain filter. A description earns its place if the baseline models' AC rate is higher with it
 * than without it. A task that none of them solves either way is kept for being hard.
 */
async function isInformative(baselines: Model[], bench: Bench, piece: Piece): Promise<boolean> {
  const { total, passed: baseline } = await bench.measure("tdd", [{ candidate: piece.candidate }]);

  async function ratesFor(shown: Piece): Promise<number[]> {
    const task = await bench.taskOf("development", [shown]);
    const rates: number[] = [];
    for (const model of baselines) {
      const files = await attempt(model, task);
      const passed = files.size > 0 ? (await bench.test(task, files)).passed : 0;
      rates.push(acRate({ total, baseline, passed }) ?? 0);
    }
    return rates;
  }

  const [informed, blind] = [await ratesFor(piece), await ratesFor({ candidate: piece.candidate })];
  return sum(informed) - sum(blind) > ROUNDING || ![...informed, ...blind].includes(1);
}
