import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fields } from "../../util/json.js";
import type { LoggedAgent } from "../agent.js";
import { userHome } from "../log-places.js";
import { readSettings } from "../saved-variables.js";

export const openCode: LoggedAgent = {
  name: "opencode",
  compiledProgram: /(^|\/)opencode(-ai(@.*)?|\.exe)?$/,
  logs: {
    folders: (env) => [join(env.XDG_DATA_HOME || join(userHome(env), ".local/share"), "opencode")],
    // Take only the databases, or `storage` in older versions: the folder also holds keys and checkouts.
    logsIn(folder) {
      const databases = readdirSync(folder).filter((name) => /^opencode.*\.db$/.test(name));
      return (databases.length > 0 ? databases : ["storage"])
        .map((name) => join(folder, name))
        .filter(existsSync);
    },
    depth: 0,
    reads: "agents",
  },
  savedVariables: (env, project) =>
    [join(env.XDG_CONFIG_HOME || join(userHome(env), ".config"), "opencode"), project].flatMap((folder, at) =>
      ["opencode.json", "opencode.jsonc"].map((name) => {
        const providers = fields(readSettings(join(folder, name)).provider);
        const urlOf = (provider: string) => fields(fields(providers[provider]).options).baseURL;
        const variables = {
          OPENAI_BASE_URL: urlOf("openai"),
          ANTHROPIC_BASE_URL: urlOf("anthropic"),
          GOOGLE_GEMINI_BASE_URL: urlOf("google"),
        };
        return { variables, isUsers: at === 0 };
      }),
    ),
};
