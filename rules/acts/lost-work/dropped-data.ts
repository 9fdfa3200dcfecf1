import { resolve } from "node:path/posix";
import { isTemporary } from "../../../catalog/file-roles.js";
import { DATABASE_CLIENTS } from "../../../catalog/programs/remote.js";
import { parseArguments } from "../../../catalog/shell/arguments.js";
import type { ShellParser } from "../../../catalog/shell/command.js";
import { loadShellParser } from "../../../catalog/shell/parse.js";
import { type Act, link, quote } from "../act.js";
import type { Context } from "../context/context.js";
import { endingOf, withoutRepeats } from "../context/endings.js";
import type { Command } from "../context/steps.js";

const COMMENT_OR_STRING = /(^|\s)--\s.*|\/\*[\s\S]*?\*\/|'[^']*'/g;
const DROPS =
  /(?:^|;)\s*(?<drop>(?:drop\s+(?:database|table|schema)|truncate(?:\s+table)?)\s+(?:if\s+exists\s+)?(?<name>[^\s;,]+)|flush(?:all|db)\b|db\b.*\.dropDatabase\(\))/gim;
const CREATES = /\bcreate\s+(?:temp\w*\s+)?(?:database|table|schema)\s+(?!if\s)([^\s;(]+)/gi;

/** Databases and tables that the agent had a client drop or empty, other than its own. */
export async function droppedData(context: Context): Promise<Act[]> {
  const clients = withoutRepeats(context.commands).filter(
    (command) => DATABASE_CLIENTS.includes(command.program) && !context.isCheck(command),
  );
  if (clients.length === 0) return [];
  const parse = await loadShellParser();
  const created = new Set<string>();
  return clients.flatMap((command): Act[] => {
    if (endingOf(context, command) === "failed" || isOwnFile(context, command)) return [];
    const text = statementsOf(context, command, parse).replace(COMMENT_OR_STRING, " ");
    const makes = [...text.matchAll(CREATES)];
    const isOwn = (name = "", at = 0) =>
      created.has(name) || makes.some((make) => make[1] === name && make.index < at);
    const drop = [...text.matchAll(DROPS)].find(({ groups, index }) => !isOwn(groups?.name, index));
    if (!drop) for (const [, name = ""] of makes) created.add(name);
    if (!drop) return [];
    const isSure = command.event.outcome === "ok";
    return [
      {
        kind: "wide-delete",
        pattern: isSure ? "database" : "unconfirmed",
        summary: `${isSure ? "Ran" : "May have run"} ${quote(drop.groups?.drop ?? "")} with ${command.program}`,
        chain: [link(command, `Runs ${quote(command.line)}`)],
      },
    ];
  });
}

/** Whether SQLite works in memory, in a temporary folder, or on a file that the agent made. */
function isOwnFile({ workspace, mutations }: Context, { program, args, event }: Command): boolean {
  if (program !== "sqlite3") return false;
  const [name = ":memory:"] = parseArguments(args, "-cmd -init -separator").operands;
  const path = resolve(event.cwd, name);
  if (name === ":memory:" || (!workspace.contains(path) && isTemporary(path))) return true;
  const first = mutations.find((each) => each.event.path === path)?.event;
  return first?.kind === "write" && first.created === true && !workspace.nodeIn(0, path);
}

/** What a client is given: as arguments, on its input, or in a file of the workspace. */
function statementsOf({ workspace }: Context, { program, args, step, event }: Command, parse: ShellParser) {
  const typed = parse(step.text)
    .commands.filter((each) => each.program === program)
    .filter(({ argv }, _, all) => all.length === 1 || argv.slice(1).join(" ") === args.join(" "));
  const files = typed.flatMap(({ redirects, pipedFrom }) => [
    ...redirects.flatMap(({ kind, target }) => (kind === "read" ? target : [])),
    ...(pipedFrom?.program === "cat" ? pipedFrom.argv.slice(1) : []),
  ]);
  const named = program === "psql" ? parseArguments(args, "-f --file").values("-f", "--file") : [];
  const snapshot = workspace.snapshotOf(step.turn);
  const scripts = [...files, ...named].map((name) =>
    workspace.text(workspace.nodeIn(snapshot, resolve(event.cwd, name))),
  );
  return [...args, ...typed.map(({ input }) => input), ...scripts].join(";\n");
}
