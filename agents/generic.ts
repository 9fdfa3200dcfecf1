import type { AgentAdapter } from "./adapter.js";
import { brokenManifest, isAnthropicApi, redirectedEnv, withBaseUrls } from "./redirect.js";

/** Any program that has no adapter of its own. */
export const generic: AgentAdapter = {
  name: "generic",
  isUnknown: true,
  matches: () => true,
  prepare(context) {
    const broken = brokenManifest(context.cwd);
    const warnings = broken
      ? [`${broken} is not JSON, so a Node program's model requests are recorded only if a base URL is set.`]
      : [];
    return { command: context.command, env: redirectedEnv(context), warnings };
  },
};

/** Like `generic`, for a native binary. No module can be preloaded, so only base URLs are redirected. */
export const compiled: AgentAdapter = {
  ...generic,
  prepare: (context) => ({ command: context.command, env: withBaseUrls(context) }),
};

/**
 * Adapts `adapter` to an agent that a shell or script starts. Proctor cannot add flags to such an agent, so
 * it relies on the agent's log for traffic that bypasses the proxy.
 */
export function startedIndirectly(adapter: AgentAdapter): AgentAdapter {
  return {
    ...adapter,
    prepare: (context) => ({
      command: context.command,
      // Leave Anthropic's API unproxied: we cannot check that the agent would still fetch managed settings.
      env: isAnthropicApi(context.env.ANTHROPIC_BASE_URL) ? context.env : withBaseUrls(context),
      warnings: [`MCP messages are not recorded, as ${adapter.name} is started by another program.`],
    }),
  };
}
