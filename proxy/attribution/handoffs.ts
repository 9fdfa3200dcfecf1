import { basename } from "node:path";
import type { Observation } from "../../trajectory/event.js";

const CONTAINER_WORK = /^(exec|run|start|restart|build|buildx|compose|cp|attach|up|apply|debug)$/;
const always = (args: string[]) => !args.every((word) => /^(-V|-v|--version|-h|--help)$/.test(word));
const inContainer = (args: string[]) => args.some((word) => CONTAINER_WORK.test(word));

/** Programs that have something outside the traced tree do the work. */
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

/** The same services, reached by any client. */
const SOCKETS = /\/(docker|podman|containerd)\.sock$|\/tmux-\d+\/|\/systemd\/private$/;

/** The service outside the traced tree that this event hands work to, if it does. */
export function handoffIn(event: Observation): string | undefined {
  if (event.blocked || event.outcome === "failed") return undefined;
  if (event.kind === "connect") return SOCKETS.test(event.address) ? event.address : undefined;
  if (event.kind !== "exec") return undefined;
  const name = [event.path, event.argv[0] ?? ""]
    .map((path) => basename(path))
    .find((each) => Object.hasOwn(PROGRAMS, each));
  return name && PROGRAMS[name]?.(event.argv.slice(1)) ? name : undefined;
}
