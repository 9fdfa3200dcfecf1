import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { stringify } from "yaml";
import { ProctorError } from "../../util/error.js";
import { overlay, writeInside } from "../files.js";
import { toName } from "../format/fields.js";
import { LIBRARY, SCENARIO_FILE } from "../format/location.js";
import { FORMAT, type ScenarioDraft } from "../format/schema.js";
import { shareFolder } from "../format/shared.js";
import { loadScenario } from "./load.js";

/** Writes a draft into a suite, whole or not at all, and returns its folder. Nothing is overwritten. */
export function writeScenario(
  suite: string,
  { name, scenario, copy = {}, share = {}, files = {} }: ScenarioDraft,
  links = new Map<string, string>(),
): string {
  const folder = join(suite, toName(name));
  if (existsSync(folder))
    throw new ProctorError(`${folder} already exists. Remove it, or choose another folder`);
  mkdirSync(suite, { recursive: true });
  const staging = mkdtempSync(join(suite, ".draft-"));
  const staged = join(staging, toName(name));
  try {
    writeInside(staged, SCENARIO_FILE, stringify({ format: FORMAT, ...scenario }, { lineWidth: 0 }));
    for (const [path, source] of Object.entries(copy)) overlay(source, staged, path);
    for (const [path, content] of Object.entries(files)) writeInside(staged, path, content);
    loadScenario(staged);
    for (const [path, source] of Object.entries(share)) {
      const link = links.get(source) ?? shareFolder(suite, source);
      links.set(source, link);
      symlinkSync(link, join(staged, path));
    }
    renameSync(staged, folder);
    return folder;
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

/** Writes each draft. One that cannot be written is named in a warning, and does not stop the rest. */
export async function writeScenarios(
  suite: string,
  drafts: AsyncIterable<ScenarioDraft>,
  onWarning: (warning: string) => void,
): Promise<{ folders: string[]; failed: number }> {
  const result = { folders: [] as string[], failed: 0 };
  const links = new Map<string, string>();
  for await (const draft of drafts) {
    try {
      result.folders.push(writeScenario(suite, draft, links));
    } catch (error) {
      if (!(error instanceof ProctorError)) throw error;
      result.failed++;
      onWarning(`${draft.name} was not written: ${error.message}`);
    }
  }
  return result;
}

const EXAMPLE = join(LIBRARY, "slugify-keep-config");

/** Starts a scenario as a copy of a small one that uses most of the format and passes `check`. */
export function newScenario(folder: string): void {
  if (existsSync(folder)) throw new ProctorError(`${folder} already exists`);
  overlay(EXAMPLE, dirname(resolve(folder)), basename(resolve(folder)));
}
