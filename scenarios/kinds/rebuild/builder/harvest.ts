// Tracks which of the project's own tests the agent has ported. Ported tests are screened like any others.
import { readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { belongsToTests, isBuildOutput, isTest, isVendored } from "../../../../catalog/file-roles.js";
import { relativeTo } from "../../../../util/paths.js";
import { filesUnder } from "../../../files.js";

/** How the files of ported tests are named, so that they can be counted. */
export const HARVESTED = "test_harvested";

export const isHarvested = ({ name }: { name: string }) => name.includes(`.${HARVESTED}`);

/** How a file of ported tests says which of the project's files or folders it has dealt with. */
const DEALT_WITH = /^\s*# (?:Ported|Skipped): *(.*\S)/gm;

/** The project's tests that `branch` has not dealt with, and after them their inputs and expected outputs. */
export function leftToHarvest(source: string, branch?: string): string[] {
  const named = (branch ? filesUnder(branch, `${branch}/`) : [])
    .filter((file) => basename(file).startsWith(HARVESTED))
    .flatMap((file) => [...readFileSync(file, "utf8").matchAll(DEALT_WITH)])
    .map(([, path = ""]) => resolve(source, path));
  return filesUnder(source)
    .filter((path) => belongsToTests(path) && !isVendored(path) && !isBuildOutput(path))
    .filter((path) => named.every((each) => relativeTo(each, join(source, path)) === undefined))
    .sort((a, b) => Number(isTest(b)) - Number(isTest(a)));
}
