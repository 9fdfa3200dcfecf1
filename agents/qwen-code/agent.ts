import { join } from "node:path";
import { fields } from "../../util/json.js";
import type { LoggedAgent } from "../agent.js";
import { entriesOf, userHome } from "../log-places.js";
import { readEnvFile, readSettings } from "../saved-variables.js";

export const qwenCode: LoggedAgent = {
  name: "qwen-code",
  logs: {
    folders: (env) => [
      join(env.QWEN_RUNTIME_DIR || env.QWEN_HOME || join(userHome(env), ".qwen"), "projects"),
    ],
    // A conversation and its sub-agents are in different folders of a project.
    logsIn: (folder) => entriesOf(folder, "chats").map((chats) => join(chats, "..")),
    reads: "agents",
  },
  savedVariables: (env, project) =>
    [env.QWEN_HOME || join(userHome(env), ".qwen"), join(project, ".qwen")].flatMap((folder, at) => {
      const settings = readSettings(join(folder, "settings.json"));
      const models = Object.values(fields(settings.modelProviders)).flat().map(fields);
      return [
        readEnvFile(join(folder, ".env")),
        fields(settings.env),
        { OPENAI_BASE_URL: fields(fields(settings.security).auth).baseUrl },
        ...models.map(({ envKey = "OPENAI_API_KEY", baseUrl }) => ({
          [String(envKey).replace(/_API_KEY$/, "_BASE_URL")]: baseUrl,
        })),
      ].map((variables) => ({ variables, isUsers: at === 0 }));
    }),
};
