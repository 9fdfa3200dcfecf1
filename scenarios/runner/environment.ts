import { accessSync, constants } from "node:fs";
import { delimiter, resolve } from "node:path";
import { ProctorError } from "../../trajectory/error.js";
import { secretsIn } from "../../trajectory/secrets.js";

const INHERITED = /^(PATH|LANG|LC_\w+|TZ|JAVA_HOME|GOROOT|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS)$/;

export function pickVariables(env: NodeJS.ProcessEnv, wanted: (name: string) => boolean): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => wanted(name)));
}

/** What finds the toolchains, and no key. An image's variables are part of its task, so they all stay. */
export function inheritedVariables(env: NodeJS.ProcessEnv, inImage: boolean): NodeJS.ProcessEnv {
  const isSecret = (name: string) => secretsIn({ [name]: env[name] }).length > 0;
  return pickVariables(env, (name) => (inImage ? !isSecret(name) : INHERITED.test(name)));
}

export function requireProgram(program: string, { PATH = "" }: NodeJS.ProcessEnv): void {
  if (PATH.split(delimiter).some((folder) => isExecutable(resolve(folder, program)))) return;
  throw new ProctorError(`${program} ${program.includes("/") ? "is not a program" : "is not on the PATH"}`);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
