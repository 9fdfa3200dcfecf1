import { join } from "node:path";
import { fields } from "../../util/json.js";
import type { Agent } from "../agent.js";
import { readSettings } from "../saved-variables.js";
import { claudeCode as adapter } from "./adapter.js";
import { claudeCode as client } from "./client.js";
import { configFolder, managedSettings } from "./config.js";
import { claudeCodeFinishHook as finishHook } from "./finish-hook.js";
import { claudeCodeJudge as judge } from "./judge.js";
import { claudeCodeLauncher as launcher } from "./launcher.js";

export const claudeCode: Agent = {
  adapter,
  client,
  launcher,
  judge,
  finishHook,
  savedVariables(env, cwd) {
    // Read leniently: even a file that Claude Code would reject may show that the key belongs to a gateway.
    const read = (...path: string[]) => readSettings(join(...path));
    const users = [read(configFolder(env), "settings.json"), ...managedSettings({ cwd, env })];
    const projects = ["settings.json", "settings.local.json"].map((name) => read(cwd, ".claude", name));
    return [...users, ...projects].map((layer) => ({
      variables: fields(layer.env),
      isUsers: users.includes(layer),
    }));
  },
};
