import { mkdtempSync, realpathSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { toName } from "../../../format/fields.js";
import { inheritedVariables } from "../../../workspace/environment.js";
import type { BuildContext } from "../../builder.js";
import { type Options, parseOptions } from "./options.js";

/** What every step of the build works with. */
export interface BuildState extends Omit<BuildContext, "options"> {
  options: Options;
  /** The scenario's. */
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
