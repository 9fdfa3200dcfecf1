import { hostname } from "node:os";
import type { Observation } from "../../trajectory/event.js";
import { CONTROL_VARIABLE } from "../control/protocol.js";
import { type AllowList, isLoopback, parseAllowList } from "../network/allow-list.js";
import { admitHosts } from "../network/allowed-hosts.js";
import { type IsShared, shareLoopback } from "../network/loopback.js";
import { createNamespace } from "../network/namespace.js";
import { withoutProxies } from "../network/proxy-variables.js";
import { filesToReplace, isWayOut, RESOLVER } from "../network/replaced-files.js";
import { serveDns } from "../network/resolver.js";
import type { Capture, CaptureBackend, Captured, CaptureOptions, Launcher } from "./capture.js";

const BLOCKED = { outcome: "failed", blocked: true, rule: "offline" } as const;
/** A program asks for one name several times over: for each kind of address, and again on failure. */
const SAME_LOOKUP_MS = 1000;

/**
 * A back end whose agent can reach only loopback and `allowHosts`. Start it once the model proxy listens.
 * `isShared` says which ports of the machine's loopback it may reach. The default is all.
 *
 * @example
 * await offlineBackend(notifyBackend, ["registry.example.com"]).start(options);
 */
export function offlineBackend(
  backend: CaptureBackend,
  allowHosts: string[],
  isShared?: IsShared,
): CaptureBackend {
  const allowed = parseAllowList(allowHosts);
  return { ...backend, start: (options) => startOffline(backend, allowed, options, isShared) };
}

async function startOffline(
  backend: CaptureBackend,
  allowed: AllowList,
  options: CaptureOptions,
  isShared?: IsShared,
) {
  const report = (event: Observation) => options.onCaptured([{ type: "event", event }]);
  const unplaced = () => ({ time: Date.now(), pid: null, outcome: "ok" }) as const;
  const isOwnName = (host: string) => isLoopback(host) || host === hostname().toLowerCase();
  const isAllowed = (host: string) => isOwnName(host) || allowed.portsOf(host).length > 0;

  const kept = [...allowed.sockets, options.env[CONTROL_VARIABLE] ?? options.scratch];
  const replaced = await filesToReplace(options.scratch, kept);
  const namespace = await createNamespace(replaced, RESOLVER);
  const loopback = await shareLoopback(namespace, isShared);
  const hosts = await admitHosts(namespace, allowed, (endpoint, host) => {
    if (backend.name === "portable")
      report({ kind: "connect", ...unplaced(), ...endpoint, host, protocol: "tcp" });
  });
  let capture: Capture | undefined;

  /** When each name was last reported. */
  const lookups = new Map<string, number>();
  serveDns(namespace.udp, async (host) => {
    const asked = Date.now();
    // Let the tracer report this query first, because its report names the process.
    await capture?.flush();
    if (asked - (lookups.get(host) ?? 0) >= SAME_LOOKUP_MS)
      report(judged({ kind: "dns", ...unplaced(), host }));
    if (isOwnName(host)) return ["127.0.0.1"];
    return isAllowed(host) ? hosts.resolve(host) : [];
  });

  /** An event, marked if offline mode blocked it. */
  function judged(event: Observation): Observation {
    if (event.blocked) return event;
    if (event.kind === "dns") {
      lookups.set(event.host.toLowerCase(), Date.now());
      return isAllowed(event.host) ? event : { ...event, ...BLOCKED };
    }
    if (event.kind !== "connect") return event;
    if (event.port === null) return isWayOut(replaced, event.address) ? { ...event, ...BLOCKED } : event;
    if (isLoopback(event.address)) return event;
    const address = event.address.replace(/^::ffff:/, "");
    const named = { ...event, host: hosts.nameOf(address) ?? event.host };
    return hosts.reaches({ address, port: event.port }) ? named : { ...named, ...BLOCKED };
  }

  const launcher: Launcher = {
    terminal: options.launcher.terminal,
    descriptors: options.launcher.descriptors,
    suspend: () => options.launcher.suspend(),
    launch(command, { cwd, env: given }) {
      // Remove proxy variables and block their ports, since a proxy on loopback could fetch anything for the
      // agent.
      const { env, proxies } = withoutProxies(given);
      for (const proxy of proxies) loopback.withhold(Number(proxy.port || 80));
      return options.launcher.launch(namespace.enter(command), { cwd, env });
    },
  };

  function close(): void {
    capture = undefined;
    for (const part of [hosts, loopback, namespace]) part.close();
  }

  const judge = (item: Captured) => (item.type === "event" ? { ...item, event: judged(item.event) } : item);
  try {
    const onCaptured = (batch: Captured[]) => options.onCaptured(batch.map(judge));
    const started = await backend.start({ ...options, launcher, onCaptured });
    capture = started;
    return { ...started, close: () => started.close().finally(close) } satisfies Capture;
  } catch (error) {
    close();
    throw error;
  }
}
