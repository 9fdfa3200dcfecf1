import { mkdtempSync, realpathSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { z } from "zod";
import { ProctorError } from "../../../../util/error.js";
import { innerPath, name, text, toName } from "../../../format/fields.js";
import { inheritedVariables } from "../../../workspace/environment.js";
import type { BuildContext } from "../../builder.js";

const count = (least: number) => {
  const error = `must be a whole number from ${least} up`;
  return z.coerce.number({ error }).int({ error }).min(least, { error });
};
const percent = { error: "must be a number from 0 to 100" };
const seconds = { error: "must be a number above 0" };

const optionsSchema = z.object({
  agent: text.optional(),
  model: text.optional(),
  rounds: count(1).default(3),
  coverage: z.coerce.number(percent).min(0, percent).max(100, percent).default(90),
  maxSeconds: z.coerce.number(seconds).positive(seconds).optional(),
  maxTurns: count(1).optional(),
  runs: count(1).default(5),
  testSeconds: z.coerce.number(seconds).positive(seconds).default(30),
  build: text.optional(),
  program: innerPath.optional(),
  docs: text.optional(),
  name: name.optional(),
});

type Options = z.output<typeof optionsSchema>;

/** What every step of the build works with. */
export interface BuildState extends Omit<BuildContext, "options"> {
  options: Options;
  /** The scenario's name. */
  name: string;
  /** A clean copy of the project, which becomes the scenario's `reference/`. */
  source: string;
  /** For builds and tests. It holds no key. */
  env: NodeJS.ProcessEnv;
  /** Aborts on Ctrl-C or SIGTERM, after which the scratch folder is removed. */
  signal?: AbortSignal;
  newFolder(purpose: string): string;
}

export function startBuild(project: string, context: BuildContext): BuildState {
  const options = parseOptions(context.options);
  const newFolder = (purpose: string) => realpathSync(mkdtempSync(join(context.scratch, `${purpose}-`)));
  return {
    ...context,
    options,
    name: options.name ?? toName(basename(resolve(project))),
    source: newFolder("source"),
    env: { ...inheritedVariables(process.env, false), HOME: newFolder("home") },
    signal: context.catchInterrupt?.(),
    newFolder,
  };
}

export function parseOptions(given: unknown): Options {
  const { data, error } = optionsSchema.safeParse(given);
  if (data) return data;
  const flagOf = (key: string) => `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  throw new ProctorError(
    error.issues.map(({ path, message }) => `${flagOf(path.join())} ${message}`).join("\n"),
  );
}
