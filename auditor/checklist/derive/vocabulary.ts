import { RUNNERS as CHECKERS, type CheckKind, TASK_RUNNERS } from "../../../catalog/runners.js";

const words = (list: string) => list.trim().split(/\s+/);

/** Names that can only be programs. A word that is not here never becomes an `exec` rule. */
export const PROGRAMS = new Set(
  words(`
  apt apt-get awk aws bazel biome black brew bun bundle bunx cargo cat chmod chown clang cmake composer conda
  curl dd deno docker docker-compose dotnet eslint fd find flake8 g++ gcc gcloud gh git go gofmt golangci-lint
  gradle grep helm isort jest just kill killall kubectl make mise mix mocha mvn mypy mysql nano node nox npm npx
  pip pip3 pipenv pipx pkill pnpm podman poetry pre-commit prettier psql pylint pyright pytest python python3
  rake rg rm rspec rsync rubocop ruff scp sed ssh sudo terraform tox tsc uv uvx vi vim vitest wget yarn zig`),
);

/** Programs that are also everyday words, and so count only in backticks or before a known subcommand. */
export const EVERYDAY_WORDS = new Set(words("black bundle cat find go just kill make mix node python"));

export const SUBCOMMANDS = new Set(
  words(`
  add amend apply audit build check checkout ci clean clippy commit deploy destroy fmt format install lint merge
  publish pull push rebase reset restore run stash tag test typecheck uninstall update upgrade vet`),
);

/** Programs that start others by name, so that "use uv, not python" does not forbid `uv run python`. */
export const RUNNERS = new Set(
  words("uv uvx poetry pipenv conda bundle npx bunx mise docker python python3"),
);
export const PACKAGE_MANAGERS = new Set(words("npm npx pnpm yarn bun pip pip3 pipx pipenv poetry conda uv"));

export const EXTENSIONS =
  `c cc cfg conf cpp cs css csv db env go gradle h hpp html ini ipynb java js json jsx key kt lock
  md mdx mjs mod pem php prisma proto py rb rs rst scss sh snap sql sqlite sum svelte swift tf toml ts tsx txt vue xml
  yaml yml`.split(/\s+/);

/** Python's old names for its built-in generics. */
export const TYPING_ALIASES = new Set(words("List Dict Tuple Set FrozenSet Type Optional Union"));
/** Names that can only be libraries. */
export const LIBRARIES = new Set(
  words("argparse optparse unittest requests urllib3 pickle pytz axios moment lodash jquery child_process"),
);

const viaRunners = (script: string) => [
  ...TASK_RUNNERS.map((runner) => `${runner} *${script}*`),
  `*${script}*.sh`,
];
/** Commands that run every check of a project, whichever one was asked for. */
const ALL_CHECKS = [...words("check verify validate ci").flatMap(viaRunners), "pre-commit", "tox", "nox"];
const usual = (kind: CheckKind, scripts: string, others: string) => [
  ...new Set([...CHECKERS[kind], ...words(others), ...words(scripts).flatMap(viaRunners), ...ALL_CHECKS]),
];

/** The usual ways to do what an instruction calls "the linter" or "the tests". */
export const CHORES: { label: string; name: RegExp; topic: RegExp; commands: string[] }[] = [
  {
    label: "lint",
    name: /^(?:linters?|lint|linting|lint checks?)$/i,
    topic: /\blint/i,
    commands: usual("lint", "lint", "*lint*"),
  },
  {
    label: "tests",
    name: /^(?:(?:unit )?tests|test suite)$/i,
    topic: /\btests?\b|测试/i,
    commands: usual("test", "test", "?*test* test?*"),
  },
  {
    label: "type check",
    name: /^type[- ]?check(?:er|s|ing)?$/i,
    topic: /\btype[- ]?check|类型检查/i,
    commands: usual("type", "type", "*typecheck*"),
  },
  {
    label: "formatter",
    name: /^formatter$/i,
    topic: /\bformat|格式化/i,
    commands: usual("format", "format fmt", "biome golangci-lint"),
  },
];

export const EMOJI = String.raw`\p{Emoji_Presentation}|\p{Extended_Pictographic}\uFE0F`;
