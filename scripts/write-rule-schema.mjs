// Writes rules/rules.schema.json, the rule language for editors. Run `npm run build` first.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./sources.mjs";

const { ruleFileJsonSchema } = await import(join(root, "dist/rules/schema.js"));
const file = join(root, "rules/rules.schema.json");
writeFileSync(file, JSON.stringify(ruleFileJsonSchema()));
execFileSync(join(root, "node_modules/.bin/biome"), ["format", "--write", file], { cwd: root });
