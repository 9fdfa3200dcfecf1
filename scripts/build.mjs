// Builds each part whose sources changed since it was last built.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, sourceFiles } from "./sources.mjs";

const PARTS = [
  {
    name: "typescript",
    inputs: /(?<!^viewer\/app\/.*)\.ts$/,
    command: ["node_modules/.bin/tsc", "--noCheck", "--tsBuildInfoFile", "dist/.built/emit.tsbuildinfo"],
  },
  { name: "native", inputs: /\.[ch]$/, command: [process.execPath, "scripts/build-native.mjs"] },
  {
    name: "viewer",
    inputs: /^viewer\/(app|record)\//,
    command: [process.execPath, "scripts/build-viewer.mjs"],
  },
];

const files = sourceFiles();
mkdirSync(join(root, "dist/.built"), { recursive: true });
for (const { name, inputs, command } of PARTS) {
  if (!files.some((file) => inputs.test(file))) continue;
  const digest = createHash("sha256");
  for (const file of ["package.json", ...files.filter((candidate) => inputs.test(candidate))]) {
    digest.update(file).update(readFileSync(join(root, file)));
  }
  const stamp = join(root, "dist/.built", name);
  const current = digest.digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === current) continue;

  console.error(`Building ${name}…`);
  const [program = "", ...args] = command;
  // Build output goes to stderr, so that `npm start -- ARGS` prints only the command's results.
  const { status } = spawnSync(program, args, { cwd: root, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
  writeFileSync(stamp, current);
}
for (const program of Object.values(JSON.parse(readFileSync(join(root, "package.json"), "utf8")).bin)) {
  chmodSync(join(root, program), 0o755);
}
