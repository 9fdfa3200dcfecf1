import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

/**
 * The path of the user's settings. It has its own module so that `proctor run` need not load a YAML parser.
 */
export function userSettingsFile({ XDG_CONFIG_HOME = "", HOME } = process.env): string {
  // A relative path would lead into the project.
  const folder = isAbsolute(XDG_CONFIG_HOME) ? XDG_CONFIG_HOME : join(HOME || homedir(), ".config");
  return join(folder, "proctor", "settings.yaml");
}
