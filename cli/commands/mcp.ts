import { basename, extname } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { programOf } from "../../agents/program.js";
import { surroundingRun } from "../../proxy/control/client.js";
import { exitLike } from "../../proxy/exit.js";
import { HEADERS_VARIABLE, runRelay } from "../../proxy/mcp/relay.js";
import { ProctorError } from "../../util/error.js";
import { collect, examples, wholeNumber } from "../options.js";
import { warn } from "../output.js";
import { hideArguments } from "../own-process.js";
import { addRecordingOptions, type RecordingFlags } from "../recording-options.js";
import { forwardSignals } from "../signals.js";

const SAYS_NOTHING = /^(index|main|cli|server|dist|build|src|lib|bin|\.*)$/;

interface Options extends RecordingFlags {
  url?: URL;
  port?: number;
  header?: string[];
  name?: string;
  join?: string;
}

export function define(command: Command): void {
  addRecordingOptions(command)
    .usage("[options] -- SERVER [ARGS] | --url URL [--port N]")
    .argument("[server...]", "a stdio server and its arguments")
    .passThroughOptions()
    .option("--url <url>", "a Streamable HTTP server, offered on stdio", httpUrl)
    .option("--port <n>", "with --url: offer it on this loopback port instead (0: any free one)", wholeNumber)
    .option("--header <name: value>", "with --url: a header to send; may be repeated", collectHeader)
    .option("--name <name>", "the server's name in the record (default: from its program or host)")
    .addOption(new Option("--join <folder>", "the control folder of the run to report to").hideHelp())
    .addHelpText(
      "after",
      examples(
        "proctor mcp -- node server.js",
        "proctor mcp --url http://localhost:3001/mcp",
        "proctor mcp --url http://localhost:3001/mcp --port 3002",
      ),
    )
    .action(relay);
}

async function relay(server: string[], options: Options): Promise<void> {
  const target = targetOf(server, options);
  const name = options.name ?? options.url?.host ?? serverNameOf(server);
  if (options.header) process.env[HEADERS_VARIABLE] = options.header.join("\n");
  if (options.header) hideArguments(options.header);
  const run = await surroundingRun(options.join);
  if (run) return exitLike(await runRelay(run, name, target));

  const { recordMcpServer } = await import("../../proxy/recorder/mcp-server.js");
  const { store, workspace, capture, label: labels } = options;
  const { runs, exit } = await recordMcpServer(name, {
    command: target,
    store,
    workspace,
    capture,
    labels,
    onWarning: warn,
    onStart: (recording) => forwardSignals(recording, { ownTerminal: false }),
  });
  for (const { id } of runs) warn(`recorded run ${id}`);
  await exitLike(exit);
}

function targetOf(server: string[], { url, port, header }: Options): string[] {
  if (Boolean(url) === server.length > 0)
    throw new ProctorError("Name one server: `proctor mcp -- SERVER [ARGS]` or `proctor mcp --url URL`");
  if (!url && (port !== undefined || header)) throw new ProctorError("--port and --header need --url");
  if (!url) return server;
  // Nobody types JSON-RPC, so at a terminal the server is offered on a port.
  const listenOn = port ?? (process.stdin.isTTY ? 0 : undefined);
  return ["--url", url.href, ...(listenOn === undefined ? [] : [String(listenOn)])];
}

function httpUrl(value: string): URL {
  if (!URL.canParse(value) || !/^https?:/i.test(value))
    throw new InvalidArgumentError("Expected an http or https URL.");
  return new URL(value);
}

function collectHeader(line: string, earlier?: string[]): string[] {
  if (!/^[\w-]+:[ -~]*$/.test(line)) throw new InvalidArgumentError('Write a header as "Name: value".');
  return collect(line, earlier);
}

/** A name for a server that was given none, such as "notes" for `node notes/dist/index.js`. */
function serverNameOf(command: string[]): string {
  const program = programOf(command).replace(/(?<=.)@[^/]*$/, "");
  const file = basename(program, extname(program));
  const parts = [...program.split("/").slice(0, -1), file];
  return parts.findLast((part) => !SAYS_NOTHING.test(part)) ?? file;
}
