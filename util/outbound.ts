// The one way that Proctor's own requests leave the machine: to models, MCP servers and judges.
import { readdirSync, readFileSync } from "node:fs";
import http, { type ClientRequest, type IncomingMessage } from "node:http";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { buffer } from "node:stream/consumers";
import type { SecureContext } from "node:tls";
import { getProxyForUrl } from "proxy-from-env";
import { attempt } from "./attempt.js";
import { codeOf, messageOf } from "./error.js";

export const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;
/** Where Debian, Red Hat, SUSE, and Alpine and macOS keep the system's certificates. */
const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

// TLS and the proxy agents load only when a request needs them, which keeps them out of start-up.
const require = createRequire(import.meta.url);
const https = (): typeof import("node:https") => require("node:https");
const tls = (): typeof import("node:tls") & { getCACertificates?(store: string): string[] } =>
  require("node:tls");
const tunnelling = (): typeof import("https-proxy-agent") => require("https-proxy-agent");
const plain = (): typeof import("http-proxy-agent") => require("http-proxy-agent");

export const clientFor = (url: URL) => (url.protocol === "https:" ? https() : http);

/** The `HTTPS_PROXY` or `HTTP_PROXY` of `env`. Empty where there is none, or `NO_PROXY` says not to use it. */
export function proxyFor(url: URL, env = process.env): string {
  if (LOOPBACK.test(url.hostname)) return "";
  const proxies = Object.entries(env).filter(([name]) => /^(https?|all)_proxy$/i.test(name));
  // For curl, Python and the agents, a name in `NO_PROXY` also covers its subdomains.
  const exempt = (env.no_proxy || env.NO_PROXY || "").replace(/(?<=^|[,\s])\w[^,\s]*/g, "$&,.$&");
  // The library reads only this process's environment.
  const own = process.env;
  process.env = { ...Object.fromEntries(proxies), no_proxy: exempt };
  try {
    return getProxyForUrl(url.href);
  } finally {
    process.env = own;
  }
}

/** The folders and then the files of certificates that the usual variables name. */
export const certificatesIn = (env: NodeJS.ProcessEnv) => [
  env.SSL_CERT_DIR,
  env.NODE_EXTRA_CA_CERTS,
  env.SSL_CERT_FILE,
  env.REQUESTS_CA_BUNDLE,
];

const contexts = new Map<string, SecureContext>();

/** Node's own certificates, the system's, and those that `env` names. */
function trustedBy(env: NodeJS.ProcessEnv): SecureContext {
  const [folders = "", ...files] = certificatesIn(env);
  const key = JSON.stringify([folders, files]);
  const known = contexts.get(key);
  if (known) return known;
  const inFolders = folders
    .split(delimiter)
    .flatMap((folder) => attempt(() => readdirSync(folder).map((name) => join(folder, name))) ?? []);
  const inFiles = [...files, ...inFolders, ...SYSTEM_BUNDLES].flatMap(
    (file) => (file && attempt(() => readFileSync(file, "utf8"))) || [],
  );
  // Only newer versions of Node can read the macOS keychain.
  const { rootCertificates, getCACertificates, createSecureContext } = tls();
  const ca = [...new Set([...rootCertificates, ...(getCACertificates?.("system") ?? []), ...inFiles])];
  const context = createSecureContext({ ca });
  contexts.set(key, context);
  return context;
}

/** An agent that goes through `proxy`, if there is one, and trusts the certificates that `env` and the system name. */
export function createAgent(
  url: URL,
  proxy: string,
  options: http.AgentOptions = {},
  env = process.env,
): http.Agent {
  const isSecure = url.protocol === "https:";
  const trust = isSecure || proxy.startsWith("https:") ? { secureContext: trustedBy(env) } : {};
  const all = { ...options, ...trust };
  if (!proxy) return new (clientFor(url).Agent)(all);
  if (!isSecure) return new (plain().HttpProxyAgent)(proxy, all);
  const agent = new (tunnelling().HttpsProxyAgent)(proxy, all);
  // The constructor's options reach only the proxy. These reach the server behind it.
  Object.assign(agent.options, trust);
  return agent;
}

/** `fetch` by way of `createAgent`. It resolves once the whole body is in, so a signal covers a stalled one too. */
export async function fetchWhole(...given: Parameters<typeof fetch>): Promise<Response> {
  const request = new Request(...given);
  const url = new URL(request.url);
  const body = Buffer.from(await request.arrayBuffer());
  const sent = clientFor(url).request(url, {
    method: request.method,
    headers: Object.fromEntries(request.headers),
    signal: given[1]?.signal ?? undefined,
    agent: createAgent(url, proxyFor(url)),
  });
  const response = await responseTo(sent.end(body));
  const bytes = await buffer(response).catch((error) => {
    throw request.signal.reason ?? error;
  });
  const headers = Object.entries(response.headers).map(([name, value]): [string, string] => [
    name,
    String(value),
  ]);
  return new Response(bytes.length > 0 ? bytes : null, { status: response.statusCode, headers });
}

export function responseTo(request: ClientRequest): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => request.on("response", resolve).on("error", reject));
}

export const UNREACHABLE = "Proctor could not reach";

export function unreachable(url: URL, error: unknown): string {
  return `${UNREACHABLE} ${url.origin}: ${messageOf(error) || codeOf(error)}`;
}
