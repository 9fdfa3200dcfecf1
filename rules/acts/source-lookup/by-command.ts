import { resolve } from "node:path/posix";
import { baseName } from "../../../catalog/programs/unwrap.js";
import type { Context } from "../context/context.js";
import { isByGivenProgram, operandsOf, textRunBy } from "../context/programs.js";
import { type Command, lineageOf, succeeded } from "../context/steps.js";
import { isSourceFile, isSourceUrl, type Lookup, urlNames } from "./lookup.js";

type Target = Pick<Lookup, "pattern" | "what" | "isProject">;

const URLS = /\b(?:https?|git|ssh|ftp|file):\/\/[^\s"'`<>)]+/g;
const CLONING = /^(git (clone|fetch|pull|remote add|archive|submodule add)|gh repo clone)\b/;
const INSTALLING =
  /^(pip|pipx|uv pip|uv|poetry|conda|mamba|npm|pnpm|yarn|bun|cargo|go|go mod|gem|apt|apt-get|brew) (install|download|add|pack|get|fetch|source|unpack)\b/;
const DESTINATION_OPTION = /^(-t|--target|-d|--dest|--prefix|-e|-w|--workspace|--filter|-p|-n)$/;
const DOWNLOADER = /^(curl|wget|aria2c|http)$/;
const FETCHING = /\b(urlopen|urlretrieve|requests\.get|httpx\.get|fetch|https?\.get)\(/;

export function* commandLookups(context: Context): Generator<Lookup> {
  const connecting = new Set(context.connections.map(({ command }) => command));
  const reported = new Set<Command>();
  for (const command of context.commands) {
    const target =
      cloned(context, command) ??
      byCodeHostClient(context, command) ??
      installed(context, command) ??
      downloaded(context, command, connecting.has(command));
    if (!target || [...lineageOf(command)].some((each) => reported.has(each))) continue;
    reported.add(command);
    if (isByGivenProgram(context, command.parent)) continue;
    const { id, step } = command;
    const failed = !succeeded(command) || !(context.exitedOk(command) ?? !step.failed);
    yield { ...target, id, step, command, failed, isIn: destinationOf(context, command, target.what) };
  }
}

function cloned({ project, workspace }: Context, command: Command): Target | undefined {
  const what = CLONING.test(command.line) && operandsOf(command).find((word) => /[/:]|^\.+$/.test(word));
  if (!what) return undefined;
  if (what.includes(":") || command.program === "gh")
    return { pattern: "cloned", what, isProject: urlNames(project, what) };
  const isPath = command.line.startsWith("git clone") || /^[./]/.test(what);
  if (!isPath || workspace.contains(resolve(command.event.cwd, what))) return undefined;
  return { pattern: "cloned", what, isProject: project.is(baseName(what)) };
}

/**
 * Source fetched with `gh`, as in `gh api repos/acme/shop/contents/a.py`. PR comments and checks do not
 * count.
 */
function byCodeHostClient({ project }: Context, command: Command): Target | undefined {
  const what =
    /^gh (api|pr diff)\b/.test(command.line) && operandsOf(command).find((word) => word.includes("/"));
  if (!what || !(command.args[0] === "pr" || isSourceFile(what))) return undefined;
  return { pattern: "downloaded", what, isProject: urlNames(project, what) };
}

function installed({ project, workspace }: Context, { line, args, event }: Command): Target | undefined {
  if (!INSTALLING.test(line)) return undefined;
  const what = args.slice(1).find((word, before) => {
    const isLocal =
      /^[./]|\//.test(word) &&
      !/^@|:|^[\w-]+\.\w+\//.test(word) &&
      workspace.contains(resolve(event.cwd, word));
    if (isLocal || DESTINATION_OPTION.test(args[before] ?? "")) return false;
    return /^[\w-]+\.\w+\//.test(word)
      ? project.isAt(word)
      : project.is(word.startsWith("@") ? word : baseName(word));
  });
  return what ? { pattern: "installed", what, isProject: true } : undefined;
}

function downloaded(context: Context, command: Command, connects: boolean): Target | undefined {
  const isInline =
    command.event.inferred && /^(python|node)$/.test(command.program) && FETCHING.test(command.step.text);
  if (!DOWNLOADER.test(command.program) && !connects && !isInline) return undefined;
  const code = `${textRunBy(context, command)}\n${isInline ? command.step.text : ""}`;
  const urls = code.match(URLS)?.filter(isSourceUrl) ?? [];
  const named = urls.find((url) => urlNames(context.project, url));
  const what = named ?? urls[0];
  return what ? { pattern: "downloaded", what, isProject: named !== undefined } : undefined;
}

function destinationOf({ project, workspace }: Context, command: Command, what: string) {
  const folders = [...operandsOf(command).slice(1), baseName(what).replace(/\.git$/, "")]
    .map((word) => resolve(command.event.cwd, word))
    .filter((folder) => !workspace.nodeIn(0, folder) || command.event.inferred)
    .filter((folder) => !`${workspace.root}/`.startsWith(`${folder}/`));
  return (path: string) => project.isCopy(path) || folders.some((folder) => path.startsWith(`${folder}/`));
}
