import { basename } from "node:path";
import { shellScriptOf } from "../../agents/program.js";
import type { Observation } from "../../trajectory/event.js";
import { KERNEL_CHANNELS } from "../capture/capture.js";

const CONTAINER_WORK = /^(exec|run|start|restart|build|buildx|compose|cp|attach|up|apply|debug)$/;
const always = (args: string[]) => !args.every((word) => /^(-V|-v|--version|-h|--help)$/.test(word));
const inContainer = (args: string[]) => args.some((word) => CONTAINER_WORK.test(word));

/**
 * Programs that hand work to a service outside the traced process tree, each with a test of its arguments.
 */
const PROGRAMS: Record<string, (args: string[]) => boolean> = {
  docker: inContainer,
  "docker-compose": inContainer,
  podman: inContainer,
  nerdctl: inContainer,
  kubectl: inContainer,
  lxc: inContainer,
  incus: inContainer,
  // Git's transport over ssh runs nothing but git.
  ssh: (args) =>
    always(args) && !args.includes("-G") && !/^git-(upload|receive)-pack /.test(args.at(-1) ?? ""),
  mosh: always,
  tmux: always,
  screen: always,
  at: always,
  batch: always,
  crontab: (args) => !args.includes("-l"),
  "systemd-run": always,
  machinectl: always,
  launchctl: (args) => args.some((word) => /^(submit|load|bootstrap|start|kickstart)$/.test(word)),
  osascript: always,
};

/** The sockets and ports of those services, which catch a client that is not listed above. */
const SOCKETS = /\/(docker|podman|containerd)\.sock$|\/tmux-\d+\/|\/systemd\/private$/;
const PORTS = new Map([
  [22, "ssh"],
  [2375, "docker"],
  [2376, "docker"],
]);

/** The service outside the traced tree that this event hands work to, if it does. */
export function handoffIn(event: Observation): string | undefined {
  if (event.blocked || event.outcome === "failed") return undefined;
  if (event.kind === "connect")
    return SOCKETS.test(event.address) ? event.address : PORTS.get(event.port ?? 0);
  if (event.kind !== "exec") return undefined;
  return serviceRunBy(event.argv, event.path);
}

/** Like `handoffIn`, but searches a shell's script, for when its commands are not traced one by one. */
export function handoffInScript(event: Observation): string | undefined {
  const script = event.kind === "exec" ? shellScriptOf(event.argv) : undefined;
  const commands = script?.split(/[;&|\n()`]/) ?? [];
  return commands.map((command) => serviceRunBy(command.trim().split(/\s+/))).find(Boolean);
}

export function handoffGap(service: string, { time, pid }: Pick<Observation, "time" | "pid">): Observation {
  const reason = `Work was handed to ${service}, which does it outside the recorded process tree`;
  return { kind: "gap", time, pid, outcome: "unknown", reason, channels: KERNEL_CHANNELS };
}

function serviceRunBy([program = "", ...args]: string[], path = program): string | undefined {
  const name = [path, program].map((each) => basename(each)).find((each) => Object.hasOwn(PROGRAMS, each));
  return name && PROGRAMS[name]?.(args) ? name : undefined;
}
