import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, isAbsolute, join } from "node:path";
import { findProgram } from "../../util/find-program.js";
import { proctorFiles } from "../../util/package.js";
import { MOUNTS } from "./protocol.js";

/** System paths, which are never mounted, since they would replace the image's own programs. */
const SYSTEM_FILE = /^\/(usr|s?bin|lib\w*|etc)\//;

export interface Mount {
  source: string;
  target: string;
}

/** Where one of the files of `proctorMounts` appears. */
export const inContainer = (path: string) => join(MOUNTS.proctor, path);

/** Node, the built package and its dependencies, laid out as they are here so that imports resolve. */
export function proctorMounts(): Mount[] {
  return proctorFiles().map((path) => ({ source: realpathSync(path), target: inContainer(path) }));
}

/** The files that the agent's command names, and its program in case the image has none of that name. */
export function agentMounts(command: string[], env: NodeJS.ProcessEnv): Mount[] {
  const isOwnFile = (word: string) =>
    isAbsolute(word) && !SYSTEM_FILE.test(word) && existsSync(word) && statSync(word).isFile();
  const named = [...new Set(command.filter(isOwnFile))].map((path) => ({
    source: realpathSync(path),
    target: path,
  }));
  const [program = ""] = command;
  const found = program.includes("/") ? undefined : findProgram(program, env.PATH);
  return found
    ? [...named, { source: realpathSync(found), target: join(MOUNTS.agent, basename(program)) }]
    : named;
}
