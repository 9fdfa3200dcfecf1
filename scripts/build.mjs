// Builds each part whose sources changed since it was last built, or only those that PROCTOR_BUILD names.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, sourceFiles } from "./sources.mjs";

const PARTS = [
  {
    name: "typescript",
    inputs: /(?<!^viewer\/app\/.*)\.c?ts$/,
  },
  { name: "native", inputs: /\.[ch]$/ },
  {
    name: "viewer",
    // The app shares code with the server and the reports.
    inputs: /^(viewer|util|trajectory|catalog|auditor)\//,
  },
];

const wanted = (process.env.PROCTOR_BUILD ?? "").split(",").filter(Boolean);
const files = sourceFiles();
mkdirSync(join(root, "dist/.built"), { recursive: true });
for (const { name, inputs } of PARTS) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  const script = `scripts/build-${name}.mjs`;
  const digest = createHash("sha256");
  for (const file of ["package.json", script, ...files.filter((candidate) => inputs.test(candidate))]) {
    digest.update(file).update(readFileSync(join(root, file)));
  }
  const stamp = join(root, "dist/.built", name);
  const current = digest.digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === current) continue;

  console.error(`Building ${name}…`);
  // Build output goes to stderr, so that `npm start -- ARGS` prints only the command's results.
  const { status } = spawnSync(process.execPath, [script], { cwd: root, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
  writeFileSync(stamp, current);
}
for (const program of Object.values(JSON.parse(readFileSync(join(root, "package.json"), "utf8")).bin)) {
  chmodSync(join(root, program), 0o755);
}
