// Compiles each proxy/NAME/c folder into the static program dist/native/NAME.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { root } from "./sources.mjs";

const FLAGS = ["-std=gnu11", "-O2", "-Wall", "-Wextra", "-Werror", "-pthread", "-static"];

mkdirSync(join(root, "dist/native"), { recursive: true });
for (const name of readdirSync(join(root, "proxy"))) {
  const folder = join(root, "proxy", name, "c");
  if (!existsSync(folder)) continue;
  const sources = readdirSync(folder).filter((file) => file.endsWith(".c"));
  const output = join(root, "dist/native", name);
  const { status } = spawnSync(process.env.CC ?? "cc", [...FLAGS, "-o", output, ...sources], {
    cwd: folder,
    stdio: "inherit",
  });
  if (status !== 0) process.exit(1);
}
