import { mkdtempSync } from "node:fs";
import { join, resolve } from "node:path";
import { judgePreset } from "../../agents/list.js";
import { ProctorError } from "../../util/error.js";
import { runSubprocess } from "../../util/subprocess.js";
import { makeTemporaryFolder, removeFolder } from "../../util/temporary.js";
import type { JudgeConfig, PanelConfig } from "./config.js";
import { type Judge, type JudgeRequest, JudgeUnavailable, wholeText } from "./judge.js";

/** What starts a judge that is a program. Beside a preset, `command` says where its program is. */
export function commandLineOf({ command, preset }: JudgeConfig): string[] {
  if (preset) return [command ?? judgePreset(preset).program].flat();
  return typeof command === "string" ? ["/bin/sh", "-c", command] : (command ?? []);
}

/** A program that reads a prompt on stdin and prints a reply. Each request gets a new, empty folder. */
export function commandJudge(
  config: JudgeConfig,
  { timeoutSeconds }: PanelConfig,
  inherited: NodeJS.ProcessEnv,
): Omit<Judge, "name"> {
  const { preset, model } = config;
  const command = commandLineOf(config);
  const args = [...(model ? ["--model", model] : []), ...(config.args ?? [])];
  const project = resolve(config.project ?? ".");

  async function complete(request: JudgeRequest) {
    const scratch = makeTemporaryFolder("proctor-judge-");
    try {
      const cwd = mkdtempSync(join(scratch, "empty-"));
      const launch = preset
        ? judgePreset(preset).launch({ args, env: inherited, project }, scratch)
        : undefined;
      // Pass a script through the environment: it may hold a key, and any user can read a command line.
      const script = preset || typeof config.command !== "string" ? undefined : config.command;
      const argv = script
        ? ["/bin/sh", "-c", 'eval "$PROCTOR_JUDGE"']
        : [...command, ...(launch?.args ?? [])];
      const env = { ...inherited, ...launch?.env, PROCTOR_JUDGE: script, PWD: cwd };
      const input = wholeText(request);
      const ended = await runSubprocess(argv, { cwd, env, timeoutSeconds, input });
      if (ended.timedOut) throw new ProctorError(`timed out after ${timeoutSeconds} s`);
      if (ended.code === 0) return { text: ended.stdout };
      const lastLine = (ended.stderr.trim() || ended.stdout.trim()).split("\n").at(-1);
      throw new JudgeUnavailable(
        `exited with ${ended.code ?? ended.signal}${lastLine ? `: ${lastLine}` : ""}`,
      );
    } finally {
      removeFolder(scratch);
    }
  }

  return { identity: JSON.stringify([...command, ...args]), complete };
}
