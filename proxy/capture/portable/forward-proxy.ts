import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";
import { unescape as decodePercents } from "node:querystring";
import { pipeline } from "node:stream";
import type { Observation } from "../../../trajectory/event.js";
import { proxyUrl } from "../../network/proxy-variables.js";
import { splice } from "../../network/splice.js";

const NEVER_PROXIED = "localhost,127.0.0.1,::1";
const CHALLENGE = 'Basic realm="proctor"';

export interface ForwardProxy {
  /**
   * The variables that point the agent at this proxy. Empty if the user has a proxy that we cannot chain to,
   * such as SOCKS or one in macOS's settings.
   */
  env: NodeJS.ProcessEnv;
  close(): void;
}

const basic = (credentials: string) => `Basic ${Buffer.from(credentials).toString("base64")}`;
const bare = (hostname: string) => hostname.replace(/^\[|\]$/g, "");

/** Whether the output of `scutil --proxy` has a proxy switched on. */
export const namesAProxy = (settings: string) =>
  /^\s*(HTTPS?|SOCKS|ProxyAutoConfig)Enable : 1$/m.test(settings);

/** Python and others use the proxy of macOS's System Settings, but only while no variable names another. */
function hasSystemProxy(): boolean {
  if (process.platform !== "darwin") return false;
  return namesAProxy(spawnSync("/usr/sbin/scutil", ["--proxy"], { encoding: "utf8" }).stdout ?? "");
}

/** An HTTP proxy that learns host names. TLS passes through unopened, and the user's own proxy is still used. */
export async function startForwardProxy(
  env: NodeJS.ProcessEnv,
  report: (event: Observation) => void,
): Promise<ForwardProxy> {
  const variable = (name: string) => env[name] || env[name.toUpperCase()];
  const [plain, secure] = ["http_proxy", "https_proxy"].map((name) =>
    proxyUrl(variable(name) || variable("all_proxy")),
  );
  if ([plain, secure].some((proxy) => proxy && proxy.protocol !== "http:")) return { env: {}, close() {} };
  if (!plain && !secure && hasSystemProxy()) return { env: {}, close() {} };
  const credentials = `proctor:${randomBytes(16).toString("hex")}`;
  const mayUse = ({ headers }: IncomingMessage) => headers["proxy-authorization"] === basic(credentials);

  /** Connects to the target, or to the user's proxy, and reports the attempt when its outcome is known. */
  function dial(target: URL, port: number, via: URL | undefined, url?: string): Socket {
    const [host, time] = [bare(target.hostname), Date.now()];
    const socket = via ? connect(Number(via.port || 80), bare(via.hostname)) : connect(port, host);
    const settle = (outcome: Observation["outcome"]) => {
      socket.off("close", failed);
      const address = (!via && socket.remoteAddress) || host;
      report({ kind: "connect", time, pid: null, outcome, address, port, host, protocol: "tcp", url });
    };
    const failed = () => settle("failed");
    return socket.on("close", failed).on("connect", () => settle(via ? "unknown" : "ok"));
  }

  function relay(incoming: IncomingMessage, outgoing: ServerResponse): void {
    const { url = "", method } = incoming;
    const { "proxy-authorization": _, ...headers } = incoming.headers;
    if (!mayUse(incoming)) return void outgoing.writeHead(407, { "proxy-authenticate": CHALLENGE }).end();
    if (!URL.canParse(url)) return void outgoing.writeHead(400).end();
    const target = new URL(url);
    const onward = request({
      method,
      path: plain ? url : target.pathname + target.search,
      headers: { ...headers, ...authorizationFor(plain), connection: "close" },
      createConnection: () => dial(target, Number(target.port || 80), plain, target.origin + target.pathname),
    });
    onward.on("response", (answer) => {
      pipeline(answer, outgoing.writeHead(answer.statusCode ?? 502, answer.rawHeaders), () => {});
    });
    onward.on("error", (error) =>
      outgoing.headersSent ? outgoing.destroy() : outgoing.writeHead(502).end(error.message),
    );
    outgoing.on("close", () => onward.destroy());
    incoming.pipe(onward);
  }

  function tunnel(incoming: IncomingMessage, client: Socket, head: Buffer) {
    const { url: authority = "" } = incoming;
    const refuse = (status: string) => {
      client.end(`HTTP/1.1 ${status}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`);
    };
    client.on("error", () => {});
    if (!mayUse(incoming))
      return refuse(`407 Proxy Authentication Required\r\nProxy-Authenticate: ${CHALLENGE}`);
    if (!URL.canParse(`https://${authority}`)) return refuse("400 Bad Request");
    const target = new URL(`https://${authority}`);
    const unreachable = () => refuse("502 Bad Gateway");
    const server = dial(target, Number(target.port || 443), secure).on("error", unreachable);
    client.on("close", () => server.connecting && server.destroy());
    server.on("connect", () => {
      const headers = Object.entries({ host: authority, ...authorizationFor(secure) }).map(
        (pair) => `${pair.join(": ")}\r\n`,
      );
      if (secure) server.write(`CONNECT ${authority} HTTP/1.1\r\n${headers.join("")}\r\n`);
      else client.write("HTTP/1.1 200 Connection established\r\n\r\n");
      server.off("error", unreachable).write(head);
      splice(client, server);
    });
  }

  const clients = new Set<Socket>();
  const server = createServer({ requestTimeout: 0 }, relay).on("connect", tunnel);
  server.on("connection", (client) => clients.add(client.on("close", () => clients.delete(client))));
  await once(server.listen(0, "127.0.0.1"), "listening");

  const address = `http://${credentials}@127.0.0.1:${(server.address() as AddressInfo).port}`;
  // In NO_PROXY, `*` works only on its own, so add nothing to it.
  const exempt =
    variable("no_proxy") === "*" ? "*" : [variable("no_proxy"), NEVER_PROXIED].filter(Boolean).join(",");
  return {
    env: {
      ...{ HTTP_PROXY: address, HTTPS_PROXY: address, NO_PROXY: exempt },
      ...{ http_proxy: address, https_proxy: address, no_proxy: exempt },
    },
    close() {
      server.close();
      for (const client of clients) client.destroy();
    },
  };
}

function authorizationFor(proxy: URL | undefined): Record<string, string> {
  if (!proxy?.username) return {};
  return { "proxy-authorization": basic(decodePercents(`${proxy.username}:${proxy.password}`)) };
}
