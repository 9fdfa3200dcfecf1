import { installTools } from "./install.mjs";
import { runOffline } from "./namespace.mjs";

installTools();
runOffline(["node_modules/.bin/vitest", "run", "--config", "e2e/vitest.config.ts", ...process.argv.slice(2)]);
