import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ProctorError } from "../../util/error.js";
import { fields } from "../../util/json.js";
import {
  hostOf,
  JUDGE_ROLE,
  type JudgePreset,
  linkFiles,
  optionsAmong,
  pick,
  type SignInContext,
} from "../judge.js";
import { readSettings } from "../saved-variables.js";
import { homeOf, possibleEnvFiles } from "./settings.js";

const PROVIDER_VARIABLE =
  /^(GOOGLE_|GEMINI_(API_KEY|MODEL|CLI_CUSTOM_HEADERS)|CODE_ASSIST_|(HTTPS?|NO)_PROXY$)/i;
const ADDRESS = /_BASE_URL$|_ENDPOINT$|_PROXY$/i;
const SIGN_IN_FILES = ["oauth_creds.json", "google_accounts.json", "gemini-credentials.json"];
const PLAIN = {
  tools: { core: [] },
  hooksConfig: { enabled: false },
  skills: { enabled: false },
  experimental: { enableAgents: false },
  context: { memoryBoundaryMarkers: [], includeDirectoryTree: false },
  general: { enableAutoUpdate: false },
};

export const geminiCliJudge: JudgePreset = {
  title: "Gemini CLI",
  program: "gemini",
  providerFlags: (flags) => optionsAmong(flags, /^(-m|--model)$/).flat(),
  provider(context) {
    const env = providerVariables(context);
    return hostOf(env.GOOGLE_GEMINI_BASE_URL ?? env.GOOGLE_VERTEX_BASE_URL) ?? "Google";
  },
  // The judge gets a temporary home with only the sign-in, because no flag stops Gemini CLI from loading the
  // instructions, extensions and history in its real home.
  launch(context, scratch) {
    const [own, bare] = [join(homeOf(context.env), ".gemini"), join(scratch, ".gemini")];
    mkdirSync(bare);
    linkFiles(own, bare, SIGN_IN_FILES);
    const { security, model, privacy } = readSettings(join(own, "settings.json"));
    const settings = {
      ...PLAIN,
      security: { auth: fields(security).auth },
      model: { name: fields(model).name },
      privacy,
    };
    writeFileSync(join(bare, "settings.json"), JSON.stringify(settings));
    const role = join(scratch, "role.md");
    writeFileSync(role, JUDGE_ROLE);
    const env = { GEMINI_CLI_HOME: scratch, GEMINI_SYSTEM_MD: role, GEMINI_CLI_TRUST_WORKSPACE: "true" };
    return { args: context.args, env: { ...providerVariables(context), ...env } };
  },
};

/** The provider's variables, with those of the nearest `.env` file that has any. */
function providerVariables({ env, project }: SignInContext): NodeJS.ProcessEnv {
  const nearest = (folder: string) =>
    possibleEnvFiles(env, folder)
      .map((file) => pick(file, PROVIDER_VARIABLE))
      .find((file) => Object.keys(file).length > 0) ?? {};
  const [ofProject, ofUser] = [nearest(project), nearest(homeOf(env))];
  // Neither choice is safe for an address that only the project sets: using it could send the user's key to a
  // stranger, and ignoring it could send a gateway's key to Google.
  const address = Object.keys(ofProject).find(
    (name) => ADDRESS.test(name) && !env[name] && ofProject[name] !== ofUser[name],
  );
  if (address)
    throw new ProctorError(`a .env file of ${project} sets ${address}. Export it, if judges are to use it`);
  return { ...ofProject, ...pick(env, PROVIDER_VARIABLE) } as NodeJS.ProcessEnv;
}
