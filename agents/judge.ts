import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Fields } from "../util/json.js";

/** Where an agent finds its provider and sign-in. */
export interface SignInContext {
  /** Added to the preset's command line. */
  args: string[];
  env: NodeJS.ProcessEnv;
  /** The folder whose settings for the agent apply. */
  project: string;
}

/** A coding agent as a plain judge: the user's provider and sign-in, but no tools, hooks, MCP, instructions or history. */
export interface JudgePreset {
  title: string;
  program: string;
  /** Of the flags that the agent ran with, those that choose its provider or model. */
  providerFlags(flags: string[]): string[];
  /** A short name for the provider that will receive the record. */
  provider(context: SignInContext): string;
  /** The arguments, and the variables to add. `scratch` is a folder that is removed after the request. */
  launch(context: SignInContext, scratch: string): { args: string[]; env: NodeJS.ProcessEnv };
}

export const JUDGE_ROLE = "You answer the request in the user's message. You have no tools.";

export function pick(settings: Fields, keys: RegExp): Fields {
  return Object.fromEntries(Object.entries(settings).filter(([key]) => keys.test(key)));
}

/** Each use of the options that `names` matches, with its value. */
export function optionsAmong(flags: string[], names: RegExp): string[][] {
  return flags.flatMap((word, at) => {
    if (names.test(word)) return [flags.slice(at, at + 2)];
    return word.startsWith("--") && names.test(word.split("=")[0] ?? "") ? [[word]] : [];
  });
}

/**
 * Symlinks files instead of copying them, so that a token which the judge renews is renewed for the user too.
 */
export function linkFiles(from: string, to: string, names: string[]): void {
  for (const name of names) if (existsSync(join(from, name))) symlinkSync(join(from, name), join(to, name));
}

export const hostOf = (url: unknown) => (URL.canParse(String(url)) ? new URL(String(url)).host : undefined);
