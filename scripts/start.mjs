// `npm start` runs the demo, and `npm start -- ARGS` the CLI, in the folder that npm was called from.
import { pathToFileURL } from "node:url";
import { root } from "./sources.mjs";

await import("./ready.mjs");
process.chdir(process.env.INIT_CWD ?? ".");
if (process.argv.length === 2) process.argv.push("demo");
await import(pathToFileURL(`${root}dist/cli/main.js`).href);
