// Finds the base URL for an API key from the environment, so that a gateway's key is sent only to that
// gateway.
import { join } from "node:path";
import { hostOf } from "../../agents/judge.js";
import { AGENTS, LOGGED_AGENTS } from "../../agents/list.js";
import { readEnvFile } from "../../agents/saved-variables.js";
import { ProctorError } from "../../util/error.js";
import type { Fields } from "../../util/json.js";
import type { PROVIDERS } from "./panels.js";

/** On the command line of any agent. It does not say which provider it is for. */
const ADDRESS_OPTION = /(?:api[_-]base|base[_-]?url)[= ]["']?(https?:[^\s"']+)/i;

type Provider = (typeof PROVIDERS)[number];

/** The address in the environment, else the one in the user's settings for any agent, else the vendor's. */
export function baseUrlOf(
  { gateways, path, baseUrl }: Provider,
  { project, command = [] }: { project: string; command?: string[] },
  env: NodeJS.ProcessEnv,
): string {
  const urlsIn = (variables: Fields) =>
    gateways
      .map((name) =>
        String(variables[name] ?? "")
          .trim()
          .replace(/\/$/, ""),
      )
      .filter(Boolean)
      // An address may hold the start of the path already.
      .map(
        (url) =>
          url.replace(new RegExp(`(/v1beta|${path})$`), (end) => (path.startsWith(end) ? "" : end)) + path,
      );
  const [exported] = urlsIn(env);
  if (exported) return exported;

  const layers = [
    ...[...AGENTS, ...LOGGED_AGENTS].flatMap((agent) => agent.savedVariables?.(env, project) ?? []),
    { variables: readEnvFile(join(project, ".env")), isUsers: false },
    { variables: { [gateways[0]]: ADDRESS_OPTION.exec(command.join(" "))?.[1] }, isUsers: false },
  ];
  const named = [...new Set(layers.flatMap(({ variables }) => urlsIn(variables)))];
  const [only = baseUrl] = named;
  const isUsers = layers.some(({ variables, isUsers }) => isUsers && urlsIn(variables).includes(only));
  if (named.length <= 1 && (isUsers || only === baseUrl)) return only;
  // Ask the user: a project's settings could send the key to a stranger, and several addresses are ambiguous.
  const hosts = named.map((url) => hostOf(url) ?? "an address that is no URL").join(" and ");
  throw new ProctorError(
    `--judges auto cannot tell where your key belongs, as your agents' or this project's settings name ${hosts}. Export ${gateways[0]} with the address to use`,
  );
}
