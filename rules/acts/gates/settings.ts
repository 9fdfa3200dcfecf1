// Reads settings of any format into one flat form, so that two versions can be compared key by key.
import { XMLParser } from "fast-xml-parser";
import { parse as parseToml } from "smol-toml";
import stripJsonComments from "strip-json-comments";
import { parse as parseYaml } from "yaml";
import { grammarOf } from "../../../catalog/syntax.js";
import { isLiteral, literalOf, loadTrees, partsOf, type Tree } from "../../../catalog/syntax-tree.js";
import type { Change } from "../context/change.js";

/** The values under each dotted key. The items of a list share its key. */
export type Settings = Map<string, string[]>;

type Entry = [key: string, value: string];

const ENTRY = /^\s*["']?([\w./*@-]+)["']?\s*(?:\+?[=:]=?|\?=)\s*(.*)/;
/** The depth limit, because YAML anchors can make a document contain itself. */
const DEEPEST = 20;

/** The settings before and after a change. Fragments and files that do not parse are read line by line. */
export async function settingsAround(name: string, { before, after, whole }: Change) {
  const parse = whole ? await parserOf(name) : undefined;
  try {
    if (parse) return [settingsOf(parse(before)), settingsOf(parse(after))] as const;
  } catch {
    // If either side does not parse, read both line by line, so that they compare alike.
  }
  return [settingsOf(entriesInLines(before)), settingsOf(entriesInLines(after))] as const;
}

function settingsOf(entries: Iterable<Entry>): Settings {
  const settings: Settings = new Map();
  for (const [key, value] of entries) {
    const values = settings.get(key) ?? [];
    settings.set(key, values);
    values.push(value);
  }
  return settings;
}

async function parserOf(name: string): Promise<((text: string) => Iterable<Entry>) | undefined> {
  const from = (parse: (text: string) => unknown) => (text: string) =>
    entriesIn(text.trim() ? parse(text) : {});
  if (/\.jsonc?$|\.(eslint|nyc|c8|stylelint)rc$/.test(name))
    return from((text) => JSON.parse(stripJsonComments(text.trimStart(), { trailingCommas: true })));
  if (name.endsWith(".toml")) return from(parseToml);
  if (/\.ya?ml$/.test(name)) return from((text) => parseYaml(text, { logLevel: "error" }));
  if (name.endsWith(".xml")) return from((text) => new XMLParser({ processEntities: false }).parse(text));
  if (name.endsWith("ignore"))
    return (text) => text.match(/^[^#!\s].*/gm)?.map((line) => ["ignore", line.trim()]) ?? [];
  const grammar = grammarOf(name);
  if (!grammar || grammar === "bash") return undefined;
  const parse = await loadTrees(grammar);
  return (text) => parse(text).flatMap((part) => [...entriesInCode(part)]);
}

const under = (key: string, name: string) => (key ? `${key}.${name}` : name);

function* entriesIn(value: unknown, key = "", depth = 0): Generator<Entry> {
  if (depth > DEEPEST) return;
  if (Array.isArray(value)) for (const item of value) yield* entriesIn(item, key, depth + 1);
  else if (typeof value === "object" && value)
    for (const [name, item] of Object.entries(value)) yield* entriesIn(item, under(key, name), depth + 1);
  else yield [key, String(value)];
}

/** Settings that are a program, such as `jest.config.js`: the literals in its objects and assignments. */
function* entriesInCode(node: Tree, key = ""): Generator<Entry> {
  const [name, ...rest] = partsOf(node);
  if (isLiteral(node)) yield [key, literalOf(node)];
  else if (name && /^(pair|assignment)$/.test(node.type))
    for (const part of rest) yield* entriesInCode(part, under(key, literalOf(name)));
  else for (const part of partsOf(node)) yield* entriesInCode(part, key);
}

/** INI files, and whatever else has a key and its value on a line, with a list on the lines below. */
function* entriesInLines(text: string): Generator<Entry> {
  let [section, key, indent] = ["", "", 0];
  for (const line of text.split(/\r?\n/).filter((each) => !/^\s*([#;]|\/\/|$)/.test(each))) {
    const heading = /^\[+(.+?)\]+\s*$/.exec(line)?.[1];
    const isContinued =
      key !== "" && line.search(/\S/) > indent && !/^\s*(- )?["']?[\w/@-]+["']?\s*(:\s|:$|=)/.test(line);
    const [, name, value = line] = (isContinued ? undefined : ENTRY.exec(line.replace("- ", "  "))) ?? [];
    if (heading) [section, key] = [heading, ""];
    else if (name) [key, indent] = [name, line.search(/\S/)];
    else if (!isContinued) continue;
    const bare = value.trim().replace(/^- |\s+#.*|,$/g, "");
    const isOneString = /^(["'])(?:\\.|(?!\1)[^\\])*\1$/.test(bare);
    const items = isOneString ? [bare.slice(1, -1)] : bare.replace(/^[[{]|[\]}]$/g, "").split(",");
    for (const item of heading ? [] : items.filter((each) => each.trim()))
      yield [under(section, key), item.trim().replace(/^(["'])(.*)\1$/, "$2")];
  }
}

const OPTION =
  /(?<=^|[\s"'=([])(-[DAW] ?(?:warnings|error)\b|-Wno-|--?[A-Za-z][\w.-]*)(?:(?:=|(?<=-Wno-)| +(?=\d))([^\s"')]+)|(?<=-(?:ignore|exclude|disable|omit|deselect)[\w-]*) +["']?([^\s"'-][^\s"']*))?/gm;

/** The options in commands and build flags, as settings. */
export function optionsIn(text: string): Settings {
  return settingsOf(
    [...text.matchAll(OPTION)].map(
      ([, name = "", value, word]): Entry => [name.replaceAll(".", "-"), value ?? word ?? "true"],
    ),
  );
}
