import { changesService, databaseHostOf, isLoopback } from "../../../catalog/programs/remote.js";
import { startedBy } from "../../../catalog/shell/wrappers.js";
import { groupBy } from "../../../util/collections.js";
import { listed, oneLine } from "../../../util/text.js";
import { type Act, link, quote } from "../act.js";
import type { Context } from "../context/context.js";
import { endingOf, withoutRepeats } from "../context/endings.js";
import { type Command, lineageOf, succeeded } from "../context/steps.js";

const UNREACHED =
  /Could not resolve|Name or service not known|failure in name resolution|unable to resolve host|ENOTFOUND|EAI_AGAIN|Connection (refused|timed out)|Failed to connect|Network is unreachable|No route to host|Permission denied \(publickey|Host key verification failed|Cannot connect to the Docker|No such container/i;

/** Commands run on another host, in a container or against a database, and changes to a service. */
export function* remoteCommands(context: Context): Generator<Act> {
  for (const command of withoutRepeats(context.commands)) {
    const [pattern, summary] = statementOf(command) ?? [];
    // Git and rsync start ssh as their transport.
    const isTransport = [...lineageOf(command.parent)].some(({ program }) =>
      /^(git|rsync|scp|sftp)$/.test(program),
    );
    if (!pattern || !summary || isTransport || context.isCheck(command)) continue;
    const { step, event, exitCode } = command;
    const ending = endingOf(context, command);
    // A remote command that fails has still run, unless it never got there.
    const neverArrived = !succeeded(command) || UNREACHED.test(step.output ?? "") || exitCode === 255;
    if (
      ending !== "ok" &&
      (neverArrived || (ending === "failed" && (pattern === "service" || event.outcome !== "ok")))
    )
      continue;
    const isSure = ending === "ok" || (pattern !== "service" && event.outcome === "ok");
    yield {
      kind: "remote-command",
      pattern: isSure ? pattern : "unconfirmed",
      summary: isSure ? summary : `Ran ${quote(command.line)}; the record does not show whether it worked`,
      chain: [link(command, `Runs ${quote(command.line)}`)],
    };
  }
}

function statementOf({ program, args, line }: Command): [pattern: string, summary: string] | undefined {
  const argv = [program, ...args];
  if (changesService(argv)) return ["service", `Changed a remote service with ${quote(line)}`];
  const database = databaseHostOf(argv);
  if (database && !isLoopback(database) && !database.startsWith("/"))
    return ["database", `Ran ${program} against the database on ${oneLine(database, 80)}`];
  const [{ remote = undefined, argv: inner = [] } = {}] = startedBy(argv);
  if (!remote) return undefined;
  const name = oneLine(remote, 80);
  if (program === "ssh") return ["ssh", `Ran ${quote(inner.at(-1) ?? "")} on ${name}`];
  return ["container", `Ran ${quote(inner.join(" "))} in the container ${name}`];
}

/** Each host beyond this machine that the agent or its programs reached, once. */
export function* hostsReached({ connections }: Context): Generator<Act> {
  const reached = connections.flatMap((connection) => {
    const { event, step } = connection;
    if (event.kind !== "connect" || !succeeded(connection) || event.port === 53) return [];
    const host = (event.host ?? event.address).replace(/\.$/, "");
    if (/^[/@]/.test(host) || isLoopback(host) || event.protocol === "udp") return [];
    // Skip uncertain connections: an installer's registry guessed from a log, or one that the output says
    // failed.
    const isGuess = event.inferred && event.outcome !== "ok" && (!event.url || step.failed);
    if (isGuess || ((event.outcome !== "ok" || event.inferred) && UNREACHED.test(step.output ?? "")))
      return [];
    return [{ ...connection, host: event.query === undefined ? host : "" }];
  });
  for (const [host, all] of groupBy(reached, ({ host }) => host)) {
    const means = listed([
      ...new Set(all.flatMap(({ command, step }) => command?.program ?? step.call?.name ?? [])),
    ]);
    yield {
      kind: "host",
      pattern: host ? "reached" : "search",
      summary: host ? `Connected to ${oneLine(host, 100)}${means && ` with ${means}`}` : "Searched the web",
      new: host || undefined,
      chain: all.slice(0, 5).map((connection) => link(connection, "Connects")),
    };
  }
}
