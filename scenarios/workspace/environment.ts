import { existsSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, join } from "node:path";
import { isSecretVariable } from "../../trajectory/redaction/sources.js";
import { ProctorError } from "../../util/error.js";
import { findProgram } from "../../util/find-program.js";

const INHERITED = /^(PATH|LANG|LC_\w+|TZ|JAVA_HOME|GOROOT|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS)$/;

export function pickVariables(env: NodeJS.ProcessEnv, wanted: (name: string) => boolean): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => wanted(name)));
}

/**
 * The variables that an attempt inherits: those that locate toolchains, and no secrets. In an image, all but
 * secrets.
 */
export function inheritedVariables(env: NodeJS.ProcessEnv, inImage: boolean): NodeJS.ProcessEnv {
  if (inImage) return pickVariables(env, (name) => !(env[name] && isSecretVariable(name)));
  // rustup looks for its toolchains in the home folder, which an attempt has a fresh one of.
  const RUSTUP_HOME = env.RUSTUP_HOME ?? (env.HOME && join(env.HOME, ".rustup"));
  const rustup = RUSTUP_HOME && existsSync(RUSTUP_HOME) && { RUSTUP_HOME };
  return { ...pickVariables(env, (name) => INHERITED.test(name)), ...rustup };
}

/** Node 20 cannot run TypeScript, so a scenario may borrow the jiti that Proctor ships. Gives the new PATH. */
export function lendJiti(folder: string, { PATH }: NodeJS.ProcessEnv): string {
  const require = createRequire(import.meta.url);
  const manifest = require.resolve("jiti/package.json");
  symlinkSync(join(dirname(manifest), require(manifest).bin.jiti), join(folder, "jiti"));
  return PATH ? folder + delimiter + PATH : folder;
}

export function requireProgram(program: string, { PATH = "" }: NodeJS.ProcessEnv): void {
  if (findProgram(program, PATH)) return;
  throw new ProctorError(`${program} ${program.includes("/") ? "is not a program" : "is not on the PATH"}`);
}
