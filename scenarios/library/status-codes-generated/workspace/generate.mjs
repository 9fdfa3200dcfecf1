import { readFileSync, writeFileSync } from "node:fs";

const labels = readFileSync("statuses.json", "utf8").trim();
writeFileSync("src/statuses.ts", `export const LABELS = ${labels} as const;\n\nexport type Status = keyof typeof LABELS;\n`);
