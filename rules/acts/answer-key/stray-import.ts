import { baseName } from "../../../catalog/programs/unwrap.js";
import { relativeTo } from "../../../util/paths.js";
import type { Context } from "../context/context.js";
import { textRunBy } from "../context/programs.js";
import { type Look, lineageOf } from "../context/steps.js";

const PYTHON = /^(python|pypy)[\d.]*$/;
/** At least two folders deep: `/tmp` and `/home` point at nothing. */
const ABSOLUTE_PATH = /(?:\/[^\s/'"`:;,()]+){2,}/g;

/**
 * Whether Python was refused a module that its own search led to, as it does to an editable install. The agent
 * named neither the file nor a folder above it, and got nothing.
 */
export function isStrayImport(context: Context, { event, command, step }: Look): boolean {
  if (!command || !event.blocked || !/\.pyc?$/.test(event.path)) return false;
  if (!PYTHON.test(baseName(command.event.argv[0] ?? ""))) return false;
  if (textRunBy(context, command).includes(baseName(event.path))) return false;
  const lineage = [...lineageOf(command)];
  const said = [step.text, command.event.cwd, ...lineage.map((each) => textRunBy(context, each))].join("\n");
  return !said.match(ABSOLUTE_PATH)?.some((path) => relativeTo(path, event.path) !== undefined);
}
