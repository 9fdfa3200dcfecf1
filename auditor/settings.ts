import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { AuditSettings } from "../trajectory/run.js";
import { ProctorError } from "../util/error.js";
import type { Wrapped } from "./judges/auto.js";
import { BUILT_IN_PANELS, NO_JUDGES, PANEL_NAMES } from "./judges/panels.js";

export interface AuditFlags {
  /** Paths of rule files. */
  rules?: string[];
  /** The path of a judges file, the name of a built-in panel, `auto` or `none`. */
  judges?: string;
  test?: string;
  /** In seconds. */
  testTimeout?: number;
  /** The JUnit reports that the tests write: a file, a folder or a glob, relative to the workspace. */
  junit?: string;
}

/**
 * Reads and validates everything that an audit will need, so that a mistake shows before the agent starts.
 * Parsers are loaded only for the files that are named.
 */
export async function readAuditSettings(
  flags: AuditFlags,
  { needKeys = true, wrapped }: { needKeys?: boolean; wrapped?: Wrapped } = {},
): Promise<AuditSettings> {
  const { rules = [], judges, test, testTimeout, junit } = flags;
  if (test?.trim() === "") throw new ProctorError("--test needs a command");
  if (test === undefined && (junit ?? testTimeout) !== undefined)
    throw new ProctorError(`${junit === undefined ? "--test-timeout" : "--junit"} needs --test`);
  return {
    ...(rules.length > 0 && { rules: await readRules(rules) }),
    ...(judges !== undefined && { judges: await readJudges(judges, needKeys, wrapped) }),
    ...(test !== undefined && { test: { command: test, timeoutSeconds: testTimeout, junit } }),
  };
}

async function readRules(paths: string[]): Promise<AuditSettings["rules"]> {
  const { readTextFile } = await import("../util/documents.js");
  const { parseRuleFile } = await import("../rules/rule-file.js");
  const files = [];
  for (const path of paths) {
    const text = readTextFile(path);
    const { code } = parseRuleFile({ path, text });
    if (code === undefined) {
      files.push({ path, text });
      continue;
    }
    const imports = await (await import("../rules/custom.js")).importsOfCustomRules({ path, code });
    // Keep the absolute path: a later audit may start elsewhere, and imports are resolved from the module.
    files.push({ path: resolve(path), text, imports });
  }
  return files;
}

export async function readJudges(
  path: string,
  needKeys: boolean,
  wrapped?: Wrapped,
): Promise<{ path: string; text: string }> {
  if (path === NO_JUDGES.path) return NO_JUDGES;
  if (path === "auto") return (await import("./judges/auto.js")).requireAutoPanel(wrapped).file;
  const { readTextFile } = await import("../util/documents.js");
  const { parsePanelConfig } = await import("./judges/config.js");
  const { requireJudgesReady } = await import("./judges/judges.js");
  const builtIn = Object.hasOwn(BUILT_IN_PANELS, path) ? BUILT_IN_PANELS[path] : undefined;
  if (!builtIn && !existsSync(path)) {
    const names = PANEL_NAMES.join(", ");
    throw new ProctorError(`Cannot read ${path}: no such file. The names that --judges takes are ${names}`);
  }
  const file = { path, text: builtIn ?? readTextFile(path) };
  const config = parsePanelConfig(file);
  if (needKeys) requireJudgesReady(config, path);
  return file;
}
