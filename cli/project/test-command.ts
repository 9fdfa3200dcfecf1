// Finds a project's test command: from its documents, from what agents ran, or from its files.

import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { parse as parseToml } from "smol-toml";
import { isPytestFile } from "../../catalog/file-roles.js";
import { readingsOf } from "../../catalog/programs/unwrap.js";
import { runnerOf } from "../../catalog/runners.js";
import { recipesOf } from "../../rules/acts/context/recipes.js";
import { attempt } from "../../util/attempt.js";
import { readTextFile } from "../../util/documents.js";
import { fields } from "../../util/json.js";

const BY_MARKER: Record<string, string> = {
  "Cargo.toml": "cargo test",
  "go.mod": "go test ./...",
  mvnw: "./mvnw test",
  "pom.xml": "mvn test",
  gradlew: "./gradlew test",
  "build.gradle": "gradle test",
  "build.gradle.kts": "gradle test",
};
const PYTHON_MARKERS = ["pytest.ini", "conftest.py", "pyproject.toml", "setup.py", "setup.cfg", "tox.ini"];
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];
const NODE_RUNNERS = {
  "pnpm-lock.yaml": "pnpm",
  "yarn.lock": "yarn",
  "bun.lock": "bun run",
  "bun.lockb": "bun run",
};
const DOCUMENTS = [
  "CLAUDE.md",
  "AGENTS.md",
  "GEMINI.md",
  "CONTRIBUTING.md",
  ".github/CONTRIBUTING.md",
  "README.md",
];
const ENVIRONMENTS = [".venv", "venv", "env"];
const ONE_COMMAND = /^[\w./:=@ -]+$/;
/** These never end, change the tests, or run another suite than the everyday one. */
const NOT_THE_SUITE = /watch|update|debug|\bui\b|e2e|integration|bench| -u\b|--pdb/i;

const textIn = (path: string) =>
  statSync(path, { throwIfNoEntry: false })?.isFile() ? readTextFile(path) : "";

/** The commands that may run a project's tests, the likeliest first. `ran` is the one that its agents use. */
export function testCommandsOf(folder: string, ran?: string): string[] {
  const documented = DOCUMENTS.flatMap((name) => codeIn(attempt(() => textIn(join(folder, name))) ?? ""));
  const told = [...documented, ran ?? []].flat().filter(runsTheSuite);
  return [...new Set([...told, ...byFiles(folder)].flatMap((command) => inEnvironment(command, folder)))];
}

/** Code spans, and the lines of code blocks without a prompt or a comment. */
function codeIn(markdown: string): string[] {
  return [...markdown.matchAll(/^[ \t]*```.*\n([\s\S]*?)^[ \t]*```|`([^`\n]+)`/gm)]
    .flatMap(([, block, span = ""]) => block?.split("\n") ?? span)
    .map((line) => line.replace(/^\s*\$ |\s#.*/g, "").trim());
}

function runsTheSuite(command: string): boolean {
  const runner = runnerOf(readingsOf({ argv: command.split(/ +/) }).at(-1)?.argv ?? []);
  // A bare name may only mention a framework, as in "we use `vitest`".
  const isBareName = !/[ /]/.test(command) && command !== "pytest";
  if (!runner?.kinds.includes("test") || isBareName || !ONE_COMMAND.test(command)) return false;
  const isWhole = runner.filters.length === 0 && runner.targets.every((target) => /^tests?$/.test(target));
  return isWhole && !NOT_THE_SUITE.test(command);
}

/** The ways to start a command, those in the project's own Python environment first. */
function inEnvironment(command: string, folder: string): string[] {
  const has = (name: string) => existsSync(join(folder, name));
  // Without --frozen, running the tests could rewrite the lock file.
  if (/^uv run /.test(command) && has("uv.lock") && !/ --(frozen|locked)\b/.test(command))
    return [command.replace("uv run", "uv run --frozen")];
  const program = /^(pytest|python3?|tox|nox)(?= |$)/.exec(command)?.[0];
  if (!program) return [command];
  return [
    ...(has("uv.lock") ? [`uv run --frozen ${command}`] : []),
    ...ENVIRONMENTS.filter((name) => has(`${name}/bin/${program}`)).map((name) => `${name}/bin/${command}`),
    ...(has("poetry.lock") ? [`poetry run ${command}`] : []),
    command,
  ];
}

function byFiles(folder: string): string[] {
  const has = (name: string) => existsSync(join(folder, name));
  const text = (name: string) => attempt(() => textIn(join(folder, name))) ?? "";
  const hasPytestFiles = (name: string) => attempt(() => readdirSync(join(folder, name)).some(isPytestFile));
  const hasTarget = (files: string[], target: string) =>
    files.some((name) => new RegExp(`^([\\w-]+ +)*${target}( +[\\w*+-]+)* *:(?!=)`, "m").test(text(name)));
  const pick = (choices: Record<string, string>) =>
    Object.entries(choices).find(([marker]) => has(marker))?.[1];
  const script = attempt(() => JSON.parse(text("package.json")).scripts.test);
  return [
    // npm's own placeholder only prints an error.
    typeof script === "string" &&
      !script.includes("no test specified") &&
      `${pick(NODE_RUNNERS) ?? "npm"} test`,
    hasTarget(MAKEFILES, "test") && "make test",
    hasTarget(["justfile", "Justfile"], "test") && "just test",
    ["mise.toml", ".mise.toml"].some((name) => attempt(() => fields(parseToml(text(name)).tasks).test)) &&
      "mise run test",
    PYTHON_MARKERS.some(has) && "pytest",
    pick(BY_MARKER),
    [".", "tests", "test"].some(hasPytestFiles) && "pytest",
    hasTarget(MAKEFILES, "check") && "make check",
  ].filter((command) => typeof command === "string");
}

/** Why a test command would not start. It runs no test and installs nothing. */
export function whyItCannotStart(command: string, folder: string, env = process.env): string | undefined {
  const ask = (argv: string[], PATH = env.PATH) =>
    spawnSync(argv[0] ?? "", argv.slice(1), { cwd: folder, env: { ...env, PATH }, timeout: 20_000 })
      .status === 0;
  const isMissing = (program: string, PATH?: string) =>
    ONE_COMMAND.test(program) &&
    !ask(["/bin/sh", "-c", 'test -x "$(command -v "$0")" || type "$0" | grep -q builtin', program], PATH);
  const wordsOf = (line: string) => line.replace(/^\s*(\w+=\S*\s+)*/, "").split(/\s+/);
  const argv = wordsOf(command);
  const [program = ""] = argv;
  if (isMissing(program)) return `${program} was not found`;

  const pytest = argv.findIndex((word) => /(^|\/)pytest$/.test(word));
  // uv installs what is missing when it first runs.
  if (pytest >= 0 && program !== "uv" && ONE_COMMAND.test(command))
    return ask([...argv.slice(0, pytest + 1), "--version"]) ? undefined : "pytest does not start there";
  if (!/^(npm|pnpm|yarn)$/.test(program) || argv.some((word) => word.startsWith("-"))) return undefined;
  const [recipe] = recipesOf(argv, resolve(folder), (path) => attempt(() => textIn(path)));
  if (!recipe) return "package.json has no such script";
  const [first = ""] = wordsOf(recipe.script);
  const path = [resolve(folder, "node_modules/.bin"), env.PATH].join(delimiter);
  return !existsSync(join(folder, ".pnp.cjs")) && isMissing(first, path)
    ? `${first} is not installed`
    : undefined;
}
