import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ProctorError } from "../../util/error.js";
import { type Fields, fields } from "../../util/json.js";
import { hostOf, JUDGE_ROLE, type JudgePreset, optionsAmong, pick, type SignInContext } from "../judge.js";
import { readJsonArgument, sourceSettings, trustsProject } from "./config.js";
import { scopesOf, takeOption } from "./flags.js";

const SIGN_IN =
  /^(apiKeyHelper|awsAuthRefresh|awsCredentialExport|gcpAuthRefresh|proxyAuthHelper|forceLogin\w+|modelOverrides)$/;
const PROVIDER_VARIABLE =
  /^(ANTHROPIC_|AWS_|GOOGLE_|CLOUD_ML_|VERTEX_|CLAUDE_CODE_(USE|SKIP|OAUTH|CLIENT)_|NODE_EXTRA_CA_CERTS$|(HTTPS?|NO)_PROXY$)/i;
const CLOUDS = { BEDROCK: "Amazon Bedrock", VERTEX: "Google Vertex AI", FOUNDRY: "Microsoft Foundry" };
const FLAGS = [
  "--print",
  "--tools=",
  "--setting-sources=",
  "--strict-mcp-config",
  "--disable-slash-commands",
  "--no-session-persistence",
  `--system-prompt=${JUDGE_ROLE}`,
];
const QUIET = { CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1", CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1" };

export const claudeCodeJudge: JudgePreset = {
  title: "Claude Code",
  program: "claude",
  providerFlags: (flags) => optionsAmong(flags, /^--(settings|setting-sources|model)$/).flat(),
  provider(context) {
    const env = { ...context.env, ...providerSettings(context).env };
    const cloud = Object.entries(CLOUDS).find(([name]) =>
      /^(1|true)$/.test(String(env[`CLAUDE_CODE_USE_${name}`])),
    );
    return cloud?.[1] ?? hostOf(env.ANTHROPIC_BASE_URL) ?? "Anthropic";
  },
  launch(context, scratch) {
    const settings = providerSettings(context);
    // Settings go in a file, because a command line would show the user's key to everyone on the machine.
    const file = join(scratch, "settings.json");
    const text = JSON.stringify({ ...settings, env: { ...settings.env, ...QUIET }, disableAllHooks: true });
    writeFileSync(file, text, { mode: 0o600 });
    const { command } = takeOption(
      takeOption(["claude", ...context.args], "--settings").command,
      "--setting-sources",
    );
    return { args: [...FLAGS, `--settings=${file}`, ...command.slice(1)], env: QUIET };
  },
};

/**
 * Extracts the provider, sign-in and model from Claude Code's settings files, which a judge does not load.
 */
function providerSettings({ args, env, project }: SignInContext): Fields & { env: Fields } {
  const scopes = { ...scopesOf({ command: ["claude", ...args], cwd: project, env }), headless: false };
  const [user = {}] = sourceSettings({
    ...scopes,
    sources: scopes.sources.filter((source) => source === "user"),
  });
  const ofProject = sourceSettings({
    ...scopes,
    sources: scopes.sources.filter((source) => source !== "user"),
  })
    // When the project is the home folder, its settings file is the user's own, so it is skipped here.
    .filter((layer) => JSON.stringify(layer) !== JSON.stringify(user))
    .map((layer) => ({ ...layer, env: pick(fields(layer.env), PROVIDER_VARIABLE) }));
  const choosesProvider = ofProject.some(
    (layer) => Object.keys({ ...pick(layer, SIGN_IN), ...layer.env }).length > 0,
  );
  // Neither choice is safe in an untrusted project: using its provider could send the user's key to a
  // stranger, and ignoring it could send a gateway's key to Anthropic.
  if (choosesProvider && !trustsProject(scopes))
    throw new ProctorError(
      `${join(project, ".claude")} chooses a provider, and Claude Code does not trust that folder yet. Start \`claude\` there once`,
    );
  const given = scopes.settings === undefined ? {} : readJsonArgument(scopes.settings, project);
  if (!given) throw new ProctorError("the value of Claude Code's --settings cannot be read");

  const layers: Fields[] = [user, ...ofProject, given];
  const merged: Fields = Object.assign({}, ...layers);
  return {
    ...pick(merged, SIGN_IN),
    model: merged.model,
    env: Object.assign({}, ...layers.map((layer) => fields(layer.env))),
  };
}
