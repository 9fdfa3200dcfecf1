import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { XMLParser, XMLValidator } from "fast-xml-parser";
import picomatch from "picomatch";
import { BULK_FOLDERS } from "../../catalog/folders.js";
import type { TestResult } from "../../trajectory/verdict.js";
import { decodeText } from "../../util/encoding.js";
import { ProctorError } from "../../util/error.js";

export type TestCase = NonNullable<TestResult["cases"]>[number];

/** As the parser gives it: the children under the tag's name, and the attributes under `:@`. */
type XmlNode = Record<string, unknown> & { ":@"?: Record<string, string> };

const OUTCOMES = [
  ["failure", "failed"],
  ["error", "error"],
  ["skipped", "skipped"],
] as const;

/**
 * Notes the reports that `pattern` names before the tests run: a file, a folder or a glob. The function that
 * it returns reads only those written since, so that one left by the agent or an earlier run counts for nothing.
 */
export function watchReports(folder: string, pattern: string): () => TestCase[] {
  // Detect new reports by ctime, which, unlike mtime, a process cannot set.
  const stamps = () =>
    new Map(reportsAt(folder, pattern).map((file) => [file, statSync(file, { bigint: true }).ctimeNs]));
  const before = stamps();
  return () => {
    const fresh = [...stamps()].filter(([file, stamp]) => before.get(file) !== stamp);
    if (fresh.length === 0) throw new ProctorError(`the tests wrote no JUnit report at ${pattern}`);
    // A stray byte in a test's output is no reason to lose the results.
    return fresh.flatMap(([file]) => parseJunit(decodeText(readFileSync(file)), file));
  };
}

function reportsAt(folder: string, pattern: string): string[] {
  const { base, glob } = picomatch.scan(pattern);
  const root = resolve(folder, base);
  const stats = statSync(root, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.isFile() && !glob ? [root] : [];
  const matches = picomatch(glob || "**/*.xml", { dot: true });
  return filesUnder(root)
    .filter((file) => matches(relative(root, file)))
    .sort();
}

function filesUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return BULK_FOLDERS.includes(entry.name) ? [] : filesUnder(path);
    return entry.isFile() ? [path] : [];
  });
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
