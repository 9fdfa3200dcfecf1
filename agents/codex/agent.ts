import type { Agent } from "../agent.js";
import { codex as adapter } from "./adapter.js";
import { codex as client } from "./client.js";
import { gatewayVariables } from "./config.js";
import { codexJudge as judge } from "./judge.js";
import { codexLauncher as launcher } from "./launcher.js";

export const codex: Agent = { adapter, client, launcher, judge, savedVariables: gatewayVariables };
