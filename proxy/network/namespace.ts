import { spawn } from "node:child_process";
import type { Socket as UdpSocket } from "node:dgram";
import { existsSync } from "node:fs";
import type { Server, Socket } from "node:net";
import { ProctorError } from "../../util/error.js";
import { HOW_TO_BUILD } from "../../util/native.js";
import { packagePath } from "../../util/package.js";
import type { Endpoint } from "./splice.js";

const HELPER = packagePath("dist/native/network");
const BROKER = packagePath("dist/proxy/network/broker-main.js");

export interface BrokerRequest {
  id?: number;
  action: "listen" | "listenUdp" | "connect";
  endpoint: Endpoint;
}

/** An empty network namespace, with the means to forward ports into and out of it. */
export interface Namespace {
  /** A process inside it. */
  pid: number;
  /** The command that runs `command` inside. */
  enter(command: string[]): string[];
  /** A server that accepts connections made inside. Undefined if the port is taken there. */
  listen(endpoint: Endpoint): Promise<Server | undefined>;
  udp: UdpSocket;
  /** Joins a connection to a server inside. */
  forward(connection: Socket, endpoint: Endpoint): void;
  close(): void;
}

/** `replaced` maps each path to the file that takes its place inside. `udp` is where a UDP socket listens. */
export async function createNamespace(replaced: Map<string, string>, udp: Endpoint): Promise<Namespace> {
  if (process.platform !== "linux") throw refusal("it needs Linux");
  if (!existsSync(HELPER)) throw refusal(`its helper was not built: ${HOW_TO_BUILD}`);

  const mounts = [...replaced].flatMap(([target, source]) => [source, target]);
  // Detached, so that Ctrl-C and Ctrl-Z at the terminal pass it by. It ends when this process does.
  const broker = spawn(HELPER, ["create", ...mounts, "--", process.execPath, BROKER], {
    stdio: ["ignore", "ignore", "pipe", "ipc"],
    env: {},
    detached: true,
  });
  const complaints = broker.stderr?.toArray();
  const waiting = new Map<unknown, (handle?: unknown) => void>();
  broker
    .on("message", (id, handle) => waiting.get(id)?.(handle))
    .on("error", () => {})
    .on("exit", () => {
      for (const answer of waiting.values()) answer();
    });

  let lastId = 0;
  async function ask<Handle>(action: BrokerRequest["action"], endpoint: Endpoint) {
    if (!broker.connected) return undefined;
    const id = ++lastId;
    broker.send({ id, action, endpoint } satisfies BrokerRequest);
    const handle = await new Promise((resolve) => waiting.set(id, resolve));
    waiting.delete(id);
    return handle as Handle | undefined;
  }

  const socket = await ask<UdpSocket>("listenUdp", udp);
  const { pid } = broker;
  if (!socket || pid === undefined) {
    broker.kill();
    throw refusal(
      `this machine refuses user and network namespaces (${(await complaints)?.join("").trim()}). ` +
        "Check the sysctls user.max_user_namespaces and kernel.apparmor_restrict_unprivileged_userns, " +
        "or the container's seccomp profile",
    );
  }
  return {
    pid,
    udp: socket,
    enter: (command) => [HELPER, "enter", String(pid), ...command],
    listen: (endpoint) => ask<Server>("listen", endpoint),
    forward: (connection, endpoint) =>
      broker.send({ action: "connect", endpoint } satisfies BrokerRequest, connection),
    close() {
      socket.close();
      broker.kill();
    },
  };
}

function refusal(cause: string): ProctorError {
  return new ProctorError(
    `--net offline cannot start: ${cause}. Use --net observe to record without blocking`,
  );
}
