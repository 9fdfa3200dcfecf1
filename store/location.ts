import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** The store's folder: the given one, else `PROCTOR_STORE`, else the user's data folder. */
export function storeLocation(given?: string, env = process.env): string {
  const chosen = given || env.PROCTOR_STORE;
  if (chosen) return resolve(chosen);
  const fallback = process.platform === "darwin" ? "Library/Application Support" : ".local/share";
  return join(env.XDG_DATA_HOME || join(homedir(), fallback), "proctor");
}
