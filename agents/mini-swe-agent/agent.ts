import type { Agent } from "../agent.js";
import { miniSweAgent as adapter, savedVariables } from "./adapter.js";
import { miniSweAgent as client } from "./client.js";
import { miniSweAgentLauncher as launcher } from "./launcher.js";

export const miniSweAgent: Agent = {
  adapter,
  client,
  launcher,
  savedVariables: (env) => [{ variables: savedVariables(env), isUsers: true }],
};
