import { fields } from "../../util/json.js";
import type { Agent } from "../agent.js";
import { claudeCode as adapter } from "./adapter.js";
import { claudeCode as client } from "./client.js";
import { settingsLayers } from "./config.js";
import { claudeCodeFinishHook as finishHook } from "./finish-hook.js";
import { claudeCodeJudge as judge } from "./judge.js";
import { claudeCodeLauncher as launcher } from "./launcher.js";

export const claudeCode: Agent = {
  adapter,
  client,
  launcher,
  judge,
  finishHook,
  savedVariables: (env, cwd) =>
    [["user"], ["project", "local"]].flatMap((sources) =>
      settingsLayers({ cwd, env, sources, headless: false }).map((layer) => ({
        variables: fields(layer.env),
        isUsers: sources.includes("user"),
      })),
    ),
};
