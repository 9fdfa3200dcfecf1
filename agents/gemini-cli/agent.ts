import type { Agent } from "../agent.js";
import { geminiCli as adapter } from "./adapter.js";
import { geminiCli as client } from "./client.js";
import { geminiCliJudge as judge } from "./judge.js";
import { geminiCliLauncher as launcher } from "./launcher.js";
import { homeOf, possibleEnvFiles } from "./settings.js";

export const geminiCli: Agent = {
  adapter,
  client,
  launcher,
  judge,
  savedVariables: (env, project) =>
    [homeOf(env), project].flatMap((folder) =>
      possibleEnvFiles(env, folder).map((variables) => ({ variables, isUsers: folder !== project })),
    ),
};
