import type { LaunchContext } from "./adapter.js";

export const NOT_RELAYED = "its URL cannot be relayed";
export const MAY_SIGN_IN = "it may sign in with OAuth";

export function unrecordedServer(name: string, why: string): string {
  return `The messages of MCP server ${name} are not recorded: ${why}.`;
}

/** The URL at which the agent is to reach an HTTP server, or why it must keep the one that it has. */
export function relayUrl(
  { wrapMcpUrl }: Pick<LaunchContext, "wrapMcpUrl">,
  { name, url, hasOwnCredentials }: { name: string; url: string; hasOwnCredentials: boolean },
  settings?: NodeJS.ProcessEnv,
): { url: string } | { why: string } {
  // An OAuth sign-in is tied to the server's URL, so it would not work through the relay's URL.
  if (/^https:/i.test(url) && !hasOwnCredentials) return { why: MAY_SIGN_IN };
  const relayed = wrapMcpUrl(name, url, settings);
  return relayed === url ? { why: NOT_RELAYED } : { url: relayed };
}
