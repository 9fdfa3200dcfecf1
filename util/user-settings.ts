// The user's own settings and consents. They are stored outside projects, so that no repository can set them.

import { existsSync, mkdirSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { parseDocument } from "yaml";
import { z } from "zod";
import { parseYaml, readTextFile } from "./documents.js";
import { messageOf, ProctorError } from "./error.js";
import { userSettingsFile } from "./user-folders.js";

const textOf = (file: string) => (existsSync(file) ? readTextFile(file) : "");

/** One top-level key of the user's settings. Undefined if it is not set. */
export function readUserSetting<Schema extends z.ZodType>(
  key: string,
  schema: Schema,
  env = process.env,
): z.output<Schema> | undefined {
  const file = userSettingsFile(env);
  const settings = parseYaml(textOf(file), file, z.looseObject({ [key]: schema.nullish() }).nullish());
  return (settings?.[key] ?? undefined) as z.output<Schema> | undefined;
}

/** Sets one top-level key, and keeps the other keys and the user's comments. */
export function writeUserSetting(key: string, value: unknown, env = process.env): void {
  // A file that cannot be understood is reported, and not written over.
  readUserSetting(key, z.unknown(), env);
  const named = userSettingsFile(env);
  const file = existsSync(named) ? realpathSync(named) : named;
  const document = parseDocument(textOf(file));
  if (document.toJS() === null) document.contents = null;
  document.set(key, value);
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    const draft = `${file}.${process.pid}`;
    writeFileSync(draft, String(document), { mode: 0o600 });
    renameSync(draft, file);
  } catch (cause) {
    throw new ProctorError(`Cannot write ${file}: ${messageOf(cause)}`, { cause });
  }
}
