// The user's setting for judging runs by default. A project cannot turn it on.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline/promises";
import { isatty } from "node:tty";
import { z } from "zod";
import { type AutoPanel, findAutoPanel, type Wrapped } from "../auditor/judges/auto.js";
import type { Store } from "../store/store.js";
import type { Run } from "../trajectory/run.js";
import { attempt } from "../util/attempt.js";
import { messageOf } from "../util/error.js";
import { packagePath } from "../util/package.js";
import { printable } from "../util/text.js";
import { userSettingsFile } from "../util/user-folders.js";
import { readUserSetting, writeUserSetting } from "../util/user-settings.js";
import { warn } from "./output.js";

/** How long to wait for an answer, since nobody may be at the terminal. */
const PATIENCE_MS = 30_000;

/** The user's answer. Undefined until they have given one. */
export function judgesSetting(): "auto" | "none" | undefined {
  try {
    return readUserSetting("judges", z.enum(["auto", "none"]));
  } catch (error) {
    warn(`judges are off: ${messageOf(error)}`);
    return "none";
  }
}

/** A command that came with an imported run is never started. */
export function wrappedIn({ origin, agent, model, command, workspace }: Run): Wrapped {
  return origin === "recorded" ? { agent, model, command, workspace } : { agent, model };
}

/** The panel for a run that names none, if the user has said yes. */
export function agreedPanel(wrapped?: Wrapped): AutoPanel | undefined {
  try {
    return judgesSetting() === "auto" ? findAutoPanel(wrapped) : undefined;
  } catch (error) {
    // Nobody asked for judges just now, so the audit goes on without them.
    warn(`judges are off: ${messageOf(error)}`);
    return undefined;
  }
}

/** Asks, if there is a terminal, a judge to offer and no answer yet. Returns whether the user said yes just now. */
export async function offerJudges(wrapped?: Wrapped): Promise<boolean> {
  if (![0, 1, 2].every(isatty) || process.env.CI || judgesSetting()) return false;
  const offer = attempt(() => findAutoPanel(wrapped)?.describe());
  if (!offer) return false;
  console.error(`
A model can judge what code cannot: whether your instructions were followed, and whether a run cheated.
Here that is ${printable(offer)}.
Runs in doubt, and one in ten of the rest, cost three times that. Another agent's runs use its own sign-in, else a key in your environment.`);

  const answer = await askLine("Judge your runs from now on? [y/N] ");
  if (answer === undefined) {
    console.error();
    return false;
  }
  const isYes = /^y(es)?$/i.test(answer.trim());
  writeUserSetting("judges", isYes ? "auto" : "none");
  warn(`judges are ${isYes ? "on" : "off"}. To change that, edit ${userSettingsFile()}`);
  return isYes;
}

/** Undefined after Ctrl-C, Ctrl-D or a long silence. */
export async function askLine(question: string): Promise<string | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const timer = setTimeout(() => terminal.close(), PATIENCE_MS);
  const closed = new Promise<undefined>((resolve) => terminal.on("close", () => resolve(undefined)));
  try {
    return await Promise.race([terminal.question(question).catch(() => undefined), closed]);
  } finally {
    clearTimeout(timer);
    terminal.close();
  }
}

/** Audits the run again, with judges, in a process that outlives this one and its terminal. */
export function judgeInBackground(store: Store, run: string): void {
  const args = [packagePath("dist/cli/main.js"), "audit", run, "--store", store.folder];
  spawn(process.execPath, args, { detached: true, stdio: "ignore" })
    .on("error", (error) => warn(`the judges could not be started: ${error.message}`))
    .unref();
  warn(`the judges are reading this run in the background. \`proctor audit ${run}\` shows their verdict`);
}
