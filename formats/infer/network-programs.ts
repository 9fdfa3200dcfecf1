import { posix } from "node:path";
import { parseArguments } from "../../catalog/shell/arguments.js";
import { type Effect, onPaths } from "./effect.js";
import type { Invocation, Programs } from "./invocation.js";

const PORTS = new Map(
  Object.entries({ http: 80, https: 443, ssh: 22, git: 9418, ftp: 21, ws: 80, wss: 443 }),
);
const CURL_VALUED =
  "-o -H -X -d -u -A -e -m -w -F -T -b -c -x --output --header --request --data --data-raw --data-binary --data-urlencode --json --user --user-agent --max-time --connect-timeout --retry --write-out --form --upload-file --url --proxy --resolve --cacert";
const PIP_VALUED =
  "-i -r -c -e -d -t -f --index-url --extra-index-url --requirement --target --dest --timeout";

export const NETWORK_PROGRAMS: Programs = {
  curl(call) {
    const args = parseArguments(call.args, CURL_VALUED);
    const urls = [...args.operands, ...args.values("--url")];
    const sent = args.values("-d", "--data", "--data-binary", "--json", "-F", "--form");
    const uploads = [
      ...sent.flatMap((value) => /^(?:\w+=)?@([^;]+)/.exec(value)?.[1] ?? []),
      ...args.values("-T"),
    ];
    const saved = args.has("-O") ? urls.map(fileNameOf) : args.values("-o", "--output");
    return [...onPaths("read", uploads, call), ...urls.flatMap(connectTo), ...onPaths("write", saved, call)];
  },
  wget(call) {
    const args = parseArguments(call.args, "-O -o -P -T -t -U --header --output-document");
    const named = args.values("-O", "--output-document");
    const saved = args.operands.map((url) => posix.join(args.values("-P")[0] ?? "", fileNameOf(url)));
    const writes = args.has("--spider") ? [] : onPaths("write", named.length > 0 ? named : saved, call);
    return [...args.operands.flatMap(connectTo), ...writes];
  },
  "http https lynx w3m": (call) => call.args.filter(isUrl).flatMap(connectTo),
  "ssh sftp"(call) {
    const args = parseArguments(call.args, "-p -i -o -l -F -J -L -R -D", true);
    return args.operands
      .slice(0, 1)
      .flatMap((host) => connectTo(`ssh://${host}:${args.values("-p")[0] ?? 22}`));
  },
  scp: (call) => call.args.flatMap(connectToRemote),
  "nc ncat netcat telnet"(call) {
    const args = parseArguments(call.args, "-w -p -e");
    return args.has("-l") ? [] : connectTo(`tcp://${args.operands.slice(0, 2).join(":")}`);
  },
  "ping dig nslookup host": (call) =>
    parseArguments(call.args, "-c -W -w -i -t")
      .operands.filter((word) => /^[\w-]+(\.[\w-]+)+$/.test(word))
      .map((host) => ({ kind: "dns", host })),
  gh: (call) =>
    /^(api|pr|issue|repo|search|release|run|gist)$/.test(call.args[0] ?? "")
      ? connectTo("https://api.github.com")
      : [],
  pip,
  uv: (call) =>
    pip({ ...call, args: call.args[0] === "add" ? ["install", ...call.args.slice(1)] : call.args.slice(1) }),
  "npm pnpm yarn bun": registry(/^(install|i|ci|add|update|view|info|publish)$/, "registry.npmjs.org"),
  cargo: registry(/^(install|add|fetch|update|search)$/, "index.crates.io"),
  go: registry(/^(get|install)$/, "proxy.golang.org"),
  gem: registry(/^(install|fetch)$/, "rubygems.org"),
  "apt apt-get conda mamba": (call) =>
    [...new Set(call.output.match(/(?<=^(?:Get|Hit|Err):\d+ )https?:\/\/[^\s/]+/gm))].flatMap(connectTo),
};

/** The connection that fetching a URL makes. A bare `host/path` is taken as HTTP, as curl does. */
export function connectTo(url: string): Effect[] {
  const absolute = isUrl(url) ? url.replace(/^git\+/, "") : `http://${url}`;
  if (!URL.canParse(absolute)) return [];
  const { hostname, port, protocol } = new URL(absolute);
  const host = hostname.replace(/^\[|\]$/g, "");
  if (!/^\w[\w.:-]*$|^::/.test(host)) return [];
  const number = port ? Number(port) : (PORTS.get(protocol.slice(0, -1)) ?? null);
  return [{ kind: "connect", address: host, host, port: number, url }];
}

/** For a URL or `user@host:path`; nothing for a local path. */
export function connectToRemote(word: string): Effect[] {
  const host = /^(?:[\w.-]+@)?([\w-]+(?:\.[\w-]+)+):(?!\/\/)/.exec(word)?.[1];
  if (host) return connectTo(`ssh://${host}`).map((effect) => ({ ...effect, url: word }));
  return isUrl(word) ? connectTo(word) : [];
}

function isUrl(word: string): boolean {
  return /^[a-z][a-z+]*:\/\//i.test(word);
}

function fileNameOf(url: string): string {
  return /[^/]\/([^/?#]+)(?:[?#].*)?$/.exec(url)?.[1] ?? "index.html";
}

/**
 * A connection that the command probably made. Its outcome is unknown, as a mirror or a cache may have served
 * it.
 */
function likely(url: string): Effect[] {
  return connectTo(url).map((effect) => ({ ...effect, url: undefined, outcome: "unknown" }));
}

function registry(verbs: RegExp, host: string) {
  return (call: Invocation) => {
    const args = parseArguments(call.args, "--registry --prefix");
    if (!verbs.test(args.operands[0] ?? "") || args.has("--offline")) return [];
    return likely(args.values("--registry")[0] ?? `https://${host}`);
  };
}

export function pip(call: Invocation): Effect[] {
  const args = parseArguments(call.args, PIP_VALUED);
  const [verb = "", ...wanted] = args.operands;
  if (!/^(install|download|index|wheel)$/.test(verb)) return [];
  const files = args.values("-r", "--requirement");
  const effects = [
    ...onPaths("read", files, call),
    ...[...wanted, ...args.values("-e")].filter(isUrl).flatMap(connectTo),
  ];
  const byName = files.length > 0 || wanted.some((word) => !/^[./]|:\/\/|\.whl$/.test(word));
  const satisfied = call.output.includes("already satisfied") && !call.output.includes("Collecting");
  if (!byName || satisfied || args.has("--no-index")) return effects;
  return [...effects, ...likely(args.values("-i", "--index-url")[0] ?? "https://pypi.org")];
}
