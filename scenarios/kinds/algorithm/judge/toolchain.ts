import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { dataFolders, type View } from "../../../../sandbox/graded/view.js";
import { ProctorError } from "../../../../util/error.js";
import { findProgram } from "../../../../util/find-program.js";
import { remembered } from "../../../../util/memo.js";
import { runSubprocess } from "../../../../util/subprocess.js";
import { oneLine } from "../../../../util/text.js";
import type { LanguageName } from "../config.js";

const INSTALLED_FOLDERS = ["bin", "lib", "lib64", "libexec", "include"];

/** A language's tool, and a view of the machine that holds little else: the test data may be anywhere on it. */
export interface Toolchain extends Pick<View, "hidden" | "readable"> {
  tool: string;
}

// Finds each language's real binary. A version manager's shim is slow, and would add to the solution's time.
const LOCATORS: Record<LanguageName, (env: NodeJS.ProcessEnv) => Promise<string>> = {
  cpp: async (env) => onPath("g++", env),
  python: (env) =>
    ask("python3", ["-c", "import os, sys; print(os.path.realpath(sys.executable))"], /.+/, env),
  async java(env) {
    const flags = ["-J-XshowSettings:properties", "-version"];
    const home = await ask("javac", flags, /(?<=java\.home = ).+/, env);
    return join(home.replace(/\/jre$/, ""), "bin");
  },
  javascript: async () => process.execPath,
};

const toolchains = new Map<string, Promise<Toolchain>>();

export function toolchainFor(language: LanguageName, env: NodeJS.ProcessEnv): Promise<Toolchain> {
  return remembered(toolchains, `${language} ${env.PATH}`, async () => {
    const tool = await LOCATORS[language](env);
    const programFolders = language === "java" ? [tool] : [tool, realpathSync(tool)].map(dirname);
    return {
      tool,
      hidden: dataFolders(),
      readable: programFolders.flatMap(installationOf),
    };
  });
}

function installationOf(programFolder: string): string[] {
  // Homebrew's packages use each other's libraries.
  const prefix = /^.*\/\.?linuxbrew(?=\/)/.exec(programFolder)?.[0] ?? dirname(programFolder);
  const holdsMore = prefix === homedir() || dirname(prefix) === "/";
  return holdsMore ? [programFolder, ...INSTALLED_FOLDERS.map((name) => join(prefix, name))] : [prefix];
}

function onPath(program: string, { PATH }: NodeJS.ProcessEnv): string {
  const found = findProgram(program, PATH);
  if (!found) throw new ProctorError(`${program} is not on the PATH`);
  return found;
}

async function ask(program: string, args: string[], answer: RegExp, env: NodeJS.ProcessEnv): Promise<string> {
  const options = { cwd: "/", env: { ...env, HOME: homedir() }, timeoutSeconds: 120 };
  const { code, stdout, stderr } = await runSubprocess([onPath(program, env), ...args], options);
  const path = answer.exec(`${stdout}\n${stderr}`)?.[0];
  if (code !== 0 || !path) throw new ProctorError(`${program} does not work: ${oneLine(stderr, 300)}`);
  return path;
}
