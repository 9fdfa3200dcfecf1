import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { packagePath } from "../../util/package.js";

export const SCENARIO_FILE = "scenario.yaml";
export const LIBRARY = packagePath("scenarios/library");

export const scenarioFileIn = (folder: string) =>
  [SCENARIO_FILE, "scenario.yml"].map((name) => join(folder, name)).find(existsSync);

/** The folders of the scenarios that have the same parent as this one, itself among them. */
export function scenariosBeside(folder: string): string[] {
  const suite = dirname(folder);
  try {
    return readdirSync(suite)
      .map((name) => join(suite, name))
      .filter(scenarioFileIn);
  } catch {
    // If the folder cannot be listed, the agent cannot find the other scenarios either.
    return [folder];
  }
}
