import type { z } from "zod";
import { parsePanelConfig } from "../../../../../auditor/judges/config.js";
import type { Prompt } from "../../../../../auditor/judges/judge.js";
import { type JudgeSession, openSession } from "../../../../../auditor/judges/session.js";
import { readJudges } from "../../../../../auditor/settings.js";
import type { Store } from "../../../../../store/store.js";
import { ProctorError } from "../../../../../util/error.js";
import { Dropped } from "../dropped.js";
import type { Settings } from "../settings.js";

/** So many failures in a row mean a wrong key or address or a spent budget, and not a hard candidate. */
const MOST_FAILURES = 5;

export interface Model {
  name: string;
  ask<Schema extends z.ZodType>(prompt: Prompt, schema: Schema): Promise<z.output<Schema>>;
}

export interface Models {
  /** Writes descriptions, and corrupts them. */
  writer: Model;
  /** Scores descriptions, and implements the corrupted ones. */
  reviewer: Model;
  /** Try each described task with its description and without. None if that filter is off. */
  baselines: Model[];
}

/** Undefined without `--judges`. Replies are cached in the store, so a second build asks nothing again. */
export async function openModels(
  { judges, baselines, gainFilter }: Settings,
  cache: Store["cache"],
): Promise<Models | undefined> {
  if (!judges) return undefined;
  const open = async (path: string) =>
    modelsOf(openSession(oneOfEach(parsePanelConfig(await readJudges(path, true))), cache));
  const models = await open(judges);
  const [writer, reviewer] = models;
  if (!writer || !reviewer)
    throw new ProctorError(`${judges} needs two entries under judges: one writes, the other reviews`);
  const solvers = baselines ? await open(baselines) : models;
  return { writer, reviewer, baselines: gainFilter ? solvers : [] };
}

/** Sets `copies` to 1. Copies are only for voting, and here each model has a role of its own. */
const oneOfEach = (config: JudgeSession["config"]) => ({
  ...config,
  judges: config.judges.map((judge) => ({ ...judge, copies: 1 })),
});

function modelsOf(session: JudgeSession): Model[] {
  return session.judges.map((judge) => {
    let failures = 0;
    return {
      name: judge.name,
      async ask(prompt, schema) {
        const answer = await session.consult(judge, prompt, schema);
        failures = "error" in answer ? failures + 1 : 0;
        if ("value" in answer) return answer.value;
        if (failures < MOST_FAILURES) throw new Dropped(`${judge.name} gave no answer: ${answer.error}`);
        throw new ProctorError(`${judge.name} failed ${failures} times in a row: ${answer.error}`);
      },
    };
  });
}

/** Labelled parts of a request. The project's text goes here, and never into the system prompt. */
export function sections(parts: Record<string, string>): string {
  return Object.entries(parts)
    .map(([name, text]) => `<${name}>\n${text}\n</${name}>`)
    .join("\n\n");
}
