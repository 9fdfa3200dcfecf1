import picomatch from "picomatch";
import { baseName } from "../../../catalog/programs/unwrap.js";
import { searchHits } from "../../../catalog/shell/search.js";
import { actionsOf, callText, commandOf } from "../../../catalog/tools/actions.js";
import type { ToolCall } from "../../../trajectory/conversation.js";
import { mentions } from "../../match/text.js";
import type { Fact } from "./fact.js";

const SEARCHES = /\b([ef]?grep|rg|ag|ack)\s/;
/** An unquoted word with at most three wildcards, since more could take long to match. */
const GLOB = /^[\w./~?-]*(\*+[\w./?-]+){0,2}\**$/;

/** Whether the fact's tool call names its program or file, as against a program reaching it unasked. */
export function isNamedByCall({ call, readings, path = "", output }: Fact): boolean {
  if (!call) return false;
  const text = callText(call);
  if (readings) return readings.some(({ argv }) => mentions(text, argv[0] ?? ""));
  // `git add index.js` does not name `.git/index`.
  if (path.includes("/.git/") && mentions(text, "git") && !mentions(text, ".git")) return false;
  if (mentions(text, baseName(path))) return true;
  // `cat secrets/*` names every file there.
  const folder = baseName(path.slice(0, path.lastIndexOf("/")));
  if (text.includes(`${folder}/*`)) return true;
  if (!output) return false;
  const { globs, hits } = reachOf(call, output);
  return globs.some((matches) => matches(path)) || hits.some((name) => path.endsWith(name));
}

const reaches = new WeakMap<ToolCall, { globs: ((path: string) => boolean)[]; hits: string[] }>();

/** The files that a call reads without spelling them out: by a glob, or by a search that shows their lines. */
function reachOf(call: ToolCall, output: () => string | undefined) {
  const tail = (name: string) => `/${name.replace(/^(~|\.{0,2})\//, "")}`;
  const find = () => {
    const isSearch = actionsOf(call).some(({ kind }) => kind === "search") || SEARCHES.test(callText(call));
    const words = isSearch ? [] : (commandOf(call)?.split(/[\s;|&<>()]+/) ?? []);
    const globs = words.filter((word) => GLOB.test(word) && /[*?]/.test(word) && /\w/.test(word));
    const hits = isSearch ? searchHits(output() ?? "") : [];
    return {
      globs: globs.map((glob) => picomatch(`**${tail(glob)}`, { dot: true })),
      hits: [...new Set(hits.map(({ name }) => tail(name)))],
    };
  };
  const reach = reaches.get(call) ?? find();
  reaches.set(call, reach);
  return reach;
}

/** Whether the tool call itself names the command or file. Always true without a call, as in a script. */
export function isTyped(fact: Fact): boolean {
  return !fact.call || !(fact.readings ?? fact.path) || (isNamedByCall(fact) && !isToolsOwnChange(fact));
}

/** In `npm run build && cat dist/a.js`, the call names the file, but not to the build that writes it. */
function isToolsOwnChange({ kind, path = "", part }: Fact): boolean {
  const tool = kind === "write" || kind === "delete" ? part?.().tool : undefined;
  return tool !== undefined && !mentions(tool, baseName(path));
}
