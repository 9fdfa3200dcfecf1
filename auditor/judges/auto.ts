// `--judges auto`: a panel made of what the user already has.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { hostOf } from "../../agents/judge.js";
import { judgePreset, PRESET_NAMES } from "../../agents/list.js";
import { flagsOf } from "../../agents/program.js";
import type { Run } from "../../trajectory/run.js";
import { ProctorError } from "../../util/error.js";
import { baseUrlOf } from "./gateway.js";
import { isOnPath } from "./judges.js";
import { PROVIDERS } from "./panels.js";

/** The tokens that one judge reads for a typical run, for the cost estimate. */
const USUAL_TOKENS = 15_000;

/** The run that is to be judged. Give `command` and `workspace` only if it is this machine's. */
export type Wrapped = Pick<Run, "agent" | "model" | "command"> & { workspace?: string };

export interface AutoPanel {
  file: { path: string; text: string };
  /** Who gets the record, and what that is likely to cost. */
  describe(): string;
}

/** The wrapped agent's own program and sign-in, else a key. With no run in view, any agent that is installed. */
export function findAutoPanel(wrapped?: Wrapped, env = process.env): AutoPanel | undefined {
  const presets = PRESET_NAMES.filter((name) => !wrapped || name === wrapped.agent);
  return presets.map((name) => agentPanel(name, wrapped, env)).find(Boolean) ?? keyPanel(wrapped, env);
}

export function requireAutoPanel(wrapped?: Wrapped, env = process.env): AutoPanel {
  const panel = findAutoPanel(wrapped, env);
  if (panel) return panel;
  const preset = PRESET_NAMES.find((name) => name === wrapped?.agent);
  const agent = preset
    ? `${judgePreset(preset).program} is not on the PATH`
    : wrapped
      ? `${wrapped.agent} cannot be a judge`
      : "no agent that can judge is on the PATH";
  const keys = PROVIDERS.map(({ keys }) => keys[0]).join(", ");
  throw new ProctorError(`--judges auto found no judge: ${agent}, and none of ${keys} is set`);
}

const projectOf = ({ workspace = "." }: Partial<Wrapped> = {}) =>
  resolve(existsSync(workspace) ? workspace : ".");

const fileOf = (judge: object) => ({
  path: "auto",
  text: JSON.stringify({ judges: [{ ...judge, copies: 3 }], voting: "escalate" }),
});
const usualCost = `about ${USUAL_TOKENS.toLocaleString("en-US")} prompt tokens a run`;

function agentPanel(
  preset: string,
  wrapped: Wrapped | undefined,
  env: NodeJS.ProcessEnv,
): AutoPanel | undefined {
  const { title, program, providerFlags, provider } = judgePreset(preset);
  const given = wrapped?.command ?? [];
  const project = projectOf(wrapped);
  const { flags, start } = flagsOf(given);
  // Make relative paths absolute, since judges run in an empty folder.
  const own = given
    .slice(0, start)
    .map((word) => (/^[^@=-][^=]*\//.test(word) ? resolve(project, word) : word));
  const command = [own, [program]].find(([first]) => first && isOnPath(first, env));
  if (!command) return undefined;
  const args = providerFlags(flags);
  return {
    file: fileOf({ preset, command, args, project }),
    describe: () =>
      `${title} on your own sign-in, which sends the record to ${provider({ args, env, project })}: ${usualCost}, from your quota`,
  };
}

function keyPanel(wrapped: Wrapped | undefined, env: NodeJS.ProcessEnv): AutoPanel | undefined {
  const isSet = (name: string) => Boolean(env[name]?.trim());
  const available = PROVIDERS.filter(({ keys }) => keys.some(isSet));
  // Prefer the provider that ran the agent, since it has seen this data already.
  const chosen = available.find(({ family }) => wrapped?.model?.includes(family)) ?? available[0];
  if (!chosen) return undefined;
  const { model, api, keys, dollars } = chosen;
  const baseUrl = baseUrlOf(chosen, { project: projectOf(wrapped), command: wrapped?.command }, env);
  const apiKeyEnv = keys.find(isSet);
  const price = `$${((USUAL_TOKENS * dollars) / 1e6).toFixed(2)}`;
  return {
    file: fileOf({ model, api, baseUrl, apiKeyEnv }),
    describe: () =>
      `${model} at ${hostOf(baseUrl)}, with your ${apiKeyEnv}: ${usualCost}, which is ${price} plus the reply`,
  };
}
