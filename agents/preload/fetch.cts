// Runs inside a Node program, before its own code, and sends its model requests by way of Proctor's proxy.
// It is CommonJS because `--import` would change how the program itself is loaded.
const MODEL_PATH = /\/(chat\/completions|responses|v1\/messages)$|:(streamG|g)enerateContent$/;
const NETWORK_VARIABLE = /^(https?|all|no)_proxy$|^NODE_EXTRA_CA_CERTS$|^SSL_CERT_(FILE|DIR)$/i;
const route = process.env.PROCTOR_MODEL_ROUTE;
const original = globalThis.fetch;

/**
 * Removes the preload from the environment. A program that calls the model is the agent, so the programs that
 * it starts from then on must not be redirected.
 */
function withdraw(): void {
  const { env } = process;
  delete env.PROCTOR_MODEL_ROUTE;
  env.NODE_OPTIONS = env.NODE_OPTIONS?.replace(`--require=${JSON.stringify(__filename)}`, "").trim() ?? "";
  env.PYTHONPATH = env.PYTHONPATH?.replace(/[^:]*\/python-preload(:|$)/, "") ?? "";
  for (const name of ["NODE_OPTIONS", "PYTHONPATH"]) if (!env[name]) delete env[name];
}

/**
 * The proxy and certificate variables that `fetch` would use. Undefined if the program has its own
 * dispatcher.
 */
function networkSettings(init: RequestInit): object | undefined {
  const dispatcher = Reflect.get(globalThis, Symbol.for("undici.globalDispatcher.1"));
  const kind = (init.dispatcher ?? dispatcher)?.constructor.name ?? "Agent";
  if (kind !== "Agent" && kind !== "EnvHttpProxyAgent") return undefined;
  const given = Object.entries(process.env).filter(([name]) => NETWORK_VARIABLE.test(name));
  return { ...Object.fromEntries(given), ...(kind === "Agent" && { no_proxy: "*" }) };
}

async function divertedFetch(input: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const given = input instanceof Request ? input : undefined;
  const isPost = (init.method ?? given?.method)?.toUpperCase() === "POST";
  const url = isPost ? new URL(given?.url ?? String(input)) : undefined;
  if (!route || !url || !MODEL_PATH.test(url.pathname)) return original(input, init);
  withdraw();
  const settings = networkSettings(init);
  if (!settings || url.origin === new URL(route).origin) return original(input, init);

  const request = new Request(input, init);
  const headers = new Headers(request.headers);
  headers.set("x-proctor-network", encodeURIComponent(JSON.stringify(settings)));
  const { method, signal, redirect } = request;
  const options = { ...init, method, signal, redirect, body: await request.arrayBuffer() };
  const address = `${route}/${encodeURIComponent(url.origin)}${url.pathname}${url.search}`;
  const response = await original(address, { ...options, headers }).catch(() => undefined);
  if (response && !response.headers.has("x-proctor-unreachable")) return response;
  // Retry directly: the program may reach a host that Proctor cannot, and otherwise gets its usual error.
  await response?.body?.cancel();
  return original(url, { ...options, headers: request.headers });
}

if (route && "fetch" in globalThis) globalThis.fetch = divertedFetch;
