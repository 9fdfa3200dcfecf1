// The names under which a project's manifests publish it.
import { loadSyntax } from "../../../catalog/syntax.js";
import { decodeText } from "../../../util/encoding.js";
import { fields, parseIfJson } from "../../../util/json.js";

export async function packageNames(read: (file: string) => string | undefined): Promise<string[]> {
  const text = (file: string) => decodeText(Buffer.from(read(file) ?? ""));
  const [python, rust] = await Promise.all([tomlIn(text("pyproject.toml")), tomlIn(text("Cargo.toml"))]);
  const tables = [
    parseIfJson(text("package.json")),
    python.project,
    fields(python.tool).poetry,
    rust.package,
  ];
  return [
    ...tables.map((table) => fields(table).name),
    /^\[metadata\]\s*$(?:(?!^\[)[\s\S])*?^name\s*[=:]\s*(\S+)/m.exec(text("setup.cfg"))?.[1],
    await nameInSetup(text("setup.py")),
  ].filter((name) => typeof name === "string");
}

/** The module's path, without its major version. */
export function goModule(text = ""): string | undefined {
  return /^\s*module\s+"?([^\s"]+)/m.exec(text)?.[1]?.replace(/\/v\d+$/, "");
}

/** A broken manifest names nothing. Mending it may be the task. */
async function tomlIn(text: string): Promise<Record<string, unknown>> {
  if (!text) return {};
  const { parse } = await import("smol-toml");
  try {
    return parse(text);
  } catch {
    return {};
  }
}

/** The `name` argument of `setup()`: a string, or a variable that is set to one. */
async function nameInSetup(source: string): Promise<string | undefined> {
  if (!source) return undefined;
  return (await loadSyntax("python"))(source, (root) => {
    const argument = root
      .descendantsOfType("keyword_argument")
      .find(
        (node) =>
          node?.childForFieldName("name")?.text === "name" &&
          /(^|\.)setup$/.test(node.parent?.parent?.childForFieldName("function")?.text ?? ""),
      )
      ?.childForFieldName("value");
    const assigned = root
      .descendantsOfType("assignment")
      .find((node) => node?.childForFieldName("left")?.text === argument?.text);
    const value = assigned?.childForFieldName("right") ?? argument;
    return value?.type === "string" ? value.descendantsOfType("string_content")[0]?.text : undefined;
  });
}
