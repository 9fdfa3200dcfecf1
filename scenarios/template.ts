import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { ProctorError } from "../util/error.js";
import { overlay } from "./files.js";
import { LIBRARY } from "./format/location.js";

const EXAMPLE = join(LIBRARY, "slugify-keep-config");

/** Starts a scenario as a copy of a small one that uses most of the format and passes `check`. */
export function newScenario(folder: string): void {
  if (existsSync(folder)) throw new ProctorError(`${folder} already exists`);
  overlay(EXAMPLE, dirname(resolve(folder)), basename(resolve(folder)));
}
