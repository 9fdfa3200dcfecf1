import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeInside } from "../../files.js";
import type { BrokenTest } from "./details.js";
import type { Positions } from "./order.js";

/** What one step of grading leaves for a later one. */
interface Notes {
  measured: {
    /** The ids of the tests that the original passes. */
    required: string[];
    /** Those of them that pass at the start. */
    baseline: string[];
    broken: BrokenTest[];
    hidden: string[];
    trusted: string[];
  };
  /** The folders of Python and its packages, which the sandbox would otherwise hide with the user's files. */
  environment: string[];
  reply: { missing: string[]; positions: Positions };
}

/** The original of each file that the settings name. */
export const originalsIn = (graderFolder: string) => join(graderFolder, "original");

/** The project as the agent gets it, with the tests that it does not get. */
export const startIn = (graderFolder: string) => join(graderFolder, "start");

export function writeNote<Name extends keyof Notes>(
  graderFolder: string,
  name: Name,
  note: Notes[Name],
): void {
  writeInside(graderFolder, `${name}.json`, JSON.stringify(note));
}

export function readNote<Name extends keyof Notes>(
  graderFolder: string,
  name: Name,
): Notes[Name] | undefined {
  const file = join(graderFolder, `${name}.json`);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
}
