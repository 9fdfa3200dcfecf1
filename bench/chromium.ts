import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
];

export const LAPTOP = { width: 1366, height: 768 };

/** The Chromium that is on PATH, headless. */
export function launchChromium() {
  const executablePath = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)))
    .find((file) => existsSync(file));
  if (!executablePath) throw new Error("No chromium on PATH. On Debian: apt-get install chromium");
  return chromium.launch({ executablePath, args: QUIET });
}
