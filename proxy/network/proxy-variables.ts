const PROXY_VARIABLE = /^(https?|all|ftp|npm_config(_https)?)_proxy$/i;

/** A proxy's URL as people write it in a variable, where the scheme is optional. */
export function proxyUrl(value: string | undefined): URL | undefined {
  const text = value?.includes("://") ? value : `http://${value}`;
  return value && URL.canParse(text) ? new URL(text) : undefined;
}

/** An environment without its proxy variables, and the proxies that they named. */
export function withoutProxies(env: NodeJS.ProcessEnv): { env: NodeJS.ProcessEnv; proxies: URL[] } {
  const entries = Object.entries(env);
  return {
    env: Object.fromEntries(entries.filter(([name]) => !PROXY_VARIABLE.test(name))),
    proxies: entries.flatMap(([name, value]) => (PROXY_VARIABLE.test(name) && proxyUrl(value)) || []),
  };
}
