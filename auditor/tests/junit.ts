import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { XMLParser, XMLValidator } from "fast-xml-parser";
import { readTextFile } from "../../trajectory/documents.js";
import { ProctorError } from "../../trajectory/error.js";
import type { TestResult } from "../../trajectory/verdict.js";

export type TestCase = NonNullable<TestResult["cases"]>[number];

/** As the parser gives it: the children under the tag's name, and the attributes under `:@`. */
type XmlNode = Record<string, unknown> & { ":@"?: Record<string, string> };

const OUTCOMES = [
  ["failure", "failed"],
  ["error", "error"],
  ["skipped", "skipped"],
] as const;

/**
 * Notes what is at `path`, a report or a folder of them, before the tests run. The function that it returns
 * reads only what has been written since, so that a report left by the agent or an earlier run counts for nothing.
 */
export function watchReports(path: string): () => TestCase[] {
  const before = stampsAt(path);
  return () => {
    const fresh = [...stampsAt(path)].filter(([file, stamp]) => before.get(file) !== stamp);
    if (fresh.length === 0) throw new ProctorError(`the tests wrote no JUnit report at ${path}`);
    return fresh.flatMap(([file]) => parseJunit(readTextFile(file), file));
  };
}

/** The change time is the one stamp that a process cannot set. */
function stampsAt(path: string): Map<string, bigint> {
  const files = statSync(path, { throwIfNoEntry: false })?.isDirectory()
    ? readdirSync(path, { recursive: true, encoding: "utf8" })
        .filter((name) => name.endsWith(".xml"))
        .sort()
        .map((name) => join(path, name))
    : [path];
  const stamps = new Map<string, bigint>();
  for (const file of files) {
    const stats = statSync(file, { bigint: true, throwIfNoEntry: false });
    if (stats?.isFile()) stamps.set(file, stats.ctimeNs);
  }
  return stamps;
}

export function parseJunit(text: string, file: string): TestCase[] {
  const xml = text.trimStart();
  const validity = XMLValidator.validate(xml);
  if (validity !== true) throw new ProctorError(`${file}:${validity.err.line}: ${validity.err.msg}`);
  const parser = new XMLParser({
    preserveOrder: true,
    ignoreAttributes: false,
    attributeNamePrefix: "",
    parseTagValue: false,
    htmlEntities: true,
  });
  return casesIn(parser.parse(xml));
}

function childrenOf(node: XmlNode | undefined, tag: string): XmlNode[] {
  const children = node?.[tag];
  return Array.isArray(children) ? children : [];
}

function casesIn(nodes: XmlNode[]): TestCase[] {
  return nodes.flatMap((node) =>
    "testcase" in node
      ? [caseOf(node)]
      : casesIn([...childrenOf(node, "testsuites"), ...childrenOf(node, "testsuite")]),
  );
}

function caseOf(node: XmlNode): TestCase {
  const name = [node[":@"]?.classname, node[":@"]?.name].filter(Boolean).join(".");
  for (const [tag, status] of OUTCOMES) {
    const outcome = childrenOf(node, "testcase").find((child) => tag in child);
    if (!outcome) continue;
    const message = outcome[":@"]?.message ?? childrenOf(outcome, tag)[0]?.["#text"];
    return { name, status, ...(message ? { message: String(message) } : {}) };
  }
  return { name, status: "passed" };
}
