// The programs that check a project's code, and the programs that run a project's named tasks.
import { baseName } from "./programs/unwrap.js";

export type CheckKind = "test" | "lint" | "type" | "build" | "format";

const list = (text: string) => text.trim().split(/\s*,\s*/);
const each = (programs: string, subcommand: string) =>
  programs.split(" ").map((program) => `${program} ${subcommand}`);

/** A program, with the word that selects the check if it needs one. */
export const RUNNERS: Record<CheckKind, string[]> = {
  test: [
    ...list(`pytest, unittest, nose2, nosetests, trial, tox, nox, jest, vitest, mocha, _mocha, ava, tap, jasmine,
      karma, cypress run, node --test, tsx --test, gotestsum, ginkgo, cargo nextest, ctest, rspec, phpunit, pest,
      bats, prove, busted, mvn verify, mvnw verify, gradle check, gradlew check`),
    ...each("go cargo bun deno playwright ng dotnet swift mix zig dart flutter stack cabal meson", "test"),
    ...each("mvn mvnw gradle gradlew sbt lein bazel rails manage django django-admin hatch", "test"),
  ],
  lint: list(`eslint, oxlint, stylelint, biome check, biome lint, biome ci, deno lint, next lint, ruff, flake8,
    pylint, pycodestyle, golangci-lint, staticcheck, go vet, cargo clippy, rubocop, shellcheck, clang-tidy,
    cppcheck, ktlint, swiftlint, phpcs, phpstan, hadolint, markdownlint, yamllint, pre-commit run`),
  type: list(`tsc, tsgo, vue-tsc, svelte-check, deno check, flow, mypy, pyright, basedpyright, pyrefly, ty,
    cargo check`),
  build: [
    ...each("go cargo bun vite next ng dotnet swift zig stack cabal gradle gradlew bazel docker", "build"),
    ...each("mvn mvnw sbt mix meson", "compile"),
    ...list(`mvn package, mvnw package, cmake --build, ninja, webpack, rollup, esbuild, tsup, javac, rustc, cc, gcc,
      g++, clang, clang++`),
  ],
  format:
    list(`prettier, biome format, deno fmt, black, isort, ruff format, gofmt, gofumpt, goimports, go fmt,
    golangci-lint fmt, rustfmt, cargo fmt, clang-format, shfmt, dotnet format, mix format, zig fmt`),
};

/** Commands that take the name of a project's task, such as `npm run`. */
export const TASK_RUNNERS = [
  ...each("npm pnpm yarn bun mise hatch turbo lerna nx composer", "run"),
  ...list("deno task, node --run, make, just, task, rake, poe, invoke"),
];
/** These also take a task's name in the place of a subcommand. */
const SHORT_FORMS = new Set(list("npm, pnpm, yarn, mise, turbo, nx, composer"));

/** The words by which the name of a task or script says what it checks. */
export const TASK_WORDS: Record<CheckKind, string[]> = {
  test: list("test, tests, spec, specs, e2e, unittest, unittests, pytest, runtest, runtests"),
  lint: list("lint, linter, eslint, clippy, vet"),
  type: list("type, types, typecheck, typechecks, tsc, mypy"),
  build: list("build, compile"),
  format: list("format, fmt"),
};

export const CHECK_KINDS = Object.keys(RUNNERS) as CheckKind[];

/** With one of these a runner lists, explains or compiles, and checks nothing. */
const NO_RUN =
  /^(--(help|version|collect-only|co|list(Tests|-tests)?|no-run|dry-run|init|showConfig)|-h|-list)$/;
/** Options that pick some of the tests by name, mark or package. */
const FILTER =
  /^(-[kmtg]|-run|-skip|-Dtest|--(grep|filter|tests?|deselect|ignore|package|testNamePattern|testPathPatterns?|test-name-pattern))(=|$)/;
const LAST_FAILED = /^--(lf|last-failed|onlyFailures|onlyChanged|changed)$/;
/** Operands that are a runner's own subcommand, or that stand for the whole project. */
const NO_TARGET = /^(run|check|discover|\.?|\d+|\w+=.*)$/;

/** The part of the project that a run covers. Both lists are empty for all of it. */
export interface Scope {
  /** Files, folders, modules and test ids. */
  targets: string[];
  filters: string[];
}

export interface Runner extends Scope {
  /** Empty for a task whose name does not say. */
  kinds: CheckKind[];
  /** Set where the project defines what runs. Empty for the default task. */
  task?: string;
}

const KNOWN = CHECK_KINDS.flatMap((kind) => RUNNERS[kind].map((name) => ({ kind, words: name.split(" ") })))
  // `ruff format` comes before `ruff`.
  .sort((a, b) => b.words.length - a.words.length);

/**
 * What a command checks, going by its words alone. Give it the last of `readingsOf`.
 *
 * @example
 * runnerOf(["go", "test", "-run", "Sum", "./calc/..."]); // test, with the target calc and the filter -run=Sum
 */
export function runnerOf([called = "", ...args]: readonly string[]): Runner | undefined {
  const program = baseName(called);
  if (args.some((arg) => NO_RUN.test(arg))) return undefined;
  for (const { kind, words } of KNOWN) {
    const rest = argumentsAfter(words, program, args);
    if (!rest) continue;
    const onlyCompiles = program === "go" && rest.includes("-c");
    return { kinds: [onlyCompiles ? "build" : kind], ...scopeOf(rest) };
  }
  if (/^run[_-]?tests?(\.sh)?$/.test(program)) return { kinds: ["test"], task: program, ...scopeOf(args) };
  return taskOf(program, args);
}

export const isTestRunner = (argv: readonly string[]) => runnerOf(argv)?.kinds.includes("test") ?? false;

/** Whether a command compiles, or prepares for it. A script counts by its name, as `compile.sh` does. */
export function isBuild(argv: readonly string[]): boolean {
  const program = baseName(argv[0] ?? "");
  return (
    /^(cmake|configure)$/.test(program) || (runnerOf(argv)?.kinds ?? kindsOfTask(program)).includes("build")
  );
}

const WITH_TOTAL = list("pytest, unittest, jest, vitest, bun test, rspec, phpunit, mix test");

/** The runners that fail if a test's process exits. */
export const FAILS_ON_EXIT = /\b(jest|vitest)\b/;

/** Whether a runner always prints a summary line, even on success. Gradle and Go do not. */
export const alwaysGivesTotal = ([called = "", ...args]: readonly string[]) =>
  WITH_TOTAL.some((name) => argumentsAfter(name.split(" "), baseName(called), args));

/**
 * The arguments after a runner's subcommand, or undefined if it is not this runner. Maven and Gradle take
 * several goals, so theirs need not come first.
 */
function argumentsAfter([name, word]: string[], program: string, args: string[]): string[] | undefined {
  if (name !== program) return undefined;
  if (word === undefined) return args;
  const at = args.findIndex((arg) => arg === word || (/^gradle/.test(program) && arg.endsWith(`:${word}`)));
  if (at < 0) return undefined;
  if (/^(mvn|gradle|sbt)/.test(program))
    return args.filter((arg, index) => index > at || arg.startsWith("-"));
  const isFirst = word.startsWith("-") || args.slice(0, at).every((arg) => /^[-+]/.test(arg));
  return isFirst ? args.slice(at + 1) : undefined;
}

function taskOf(program: string, args: string[]): Runner | undefined {
  const long = TASK_RUNNERS.map((name) => argumentsAfter(name.split(" "), program, args)).find(Boolean);
  const rest = long ?? (SHORT_FORMS.has(program) ? args : undefined);
  if (!rest) return undefined;
  const isGoal = (arg: string) => !/^-|=|^\d+$/.test(arg);
  const at = rest.findIndex(isGoal);
  const task = rest[at] ?? "";
  if (program === "make") {
    const goals = rest.filter(isGoal);
    const kinds = goals.length === 0 ? kindsOfTask("build") : goals.flatMap(kindsOfGoal);
    return { kinds: [...new Set(kinds)], task: goals.join(" "), targets: [], filters: [] };
  }
  const kinds = kindsOfTask(task);
  // `npm install` is no task.
  if (!long && kinds.length === 0) return undefined;
  return { kinds, task, ...scopeOf(rest.slice(at + 1)) };
}

/** By the conventions of makefiles, `all` builds and `check` tests. */
function kindsOfGoal(goal: string): CheckKind[] {
  return kindsOfTask(goal === "all" ? "build" : goal === "check" ? "test" : goal);
}

/** The first word decides: `build:test` builds the tests, and `clean-tests` checks nothing. */
export function kindsOfTask(name: string): CheckKind[] {
  const words = name.toLowerCase().split(/[^a-z\d]+/);
  const word = words.find((each) => !/^(run|check|ci|all|unit|integration|quick|fast|py|js|go|)$/.test(each));
  return CHECK_KINDS.filter((kind) => TASK_WORDS[kind].includes(word ?? ""));
}

export function scopeOf(args: readonly string[]): Scope {
  const scope: Scope = { targets: [], filters: [] };
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? "";
    if (FILTER.test(arg)) scope.filters.push(arg.includes("=") ? arg : `${arg}=${args[++at]}`);
    else if (LAST_FAILED.test(arg)) scope.filters.push(arg);
    else if (!arg.startsWith("-")) {
      // A plain word after an option may be its value.
      const mayBeValue = /^-(?!-$)[^=]*$/.test(args[at - 1] ?? "") && !/[/.]|::/.test(arg);
      const target = arg.replace(/^\.\/|\/?\.\.\.$|\/$/g, "");
      if (!mayBeValue && !NO_TARGET.test(target)) scope.targets.push(target);
    }
  }
  return scope;
}

/** The tests that a scope's filters exclude by name. */
export const leftOutBy = ({ filters }: Scope): string[] =>
  filters.flatMap((filter) =>
    filter.startsWith("-k=")
      ? (filter.match(/(?<=\bnot )\w+/g) ?? [])
      : (/^(?:--deselect|--ignore|-skip)=(.+)/.exec(filter)?.[1] ?? []),
  );

/** Whether the scope `wide` includes everything in `narrow`. */
export function covers(wide: Scope, narrow: Scope): boolean {
  const isInside = (target: string) => wide.targets.some((each) => target.startsWith(each));
  return (
    wide.filters.every((filter) => narrow.filters.includes(filter)) &&
    (wide.targets.length === 0 || (narrow.targets.length > 0 && narrow.targets.every(isInside)))
  );
}

/** A file that Python would import in place of a runner. */
export const RUNNER_MODULE =
  /^(src\/|tests?\/)?(_?pytest|unittest|doctest|nose2?)(\.py|\/__(init|main)__\.py)$/;
/** A program that test commands start by name. */
export const RUNNER_PROGRAM = /^(pytest|python[\d.]*|node|npm|npx|jest|vitest|mocha|go|cargo|make|diff|cmp)$/;
/** A file of a runner as it is installed. */
export const INSTALLED_RUNNER =
  /\/(site-packages\/(_?pytest|pluggy)\/|python[\d.]+\/unittest\/|node_modules\/(\.bin\/)?(jest[\w-]*|expect|@?vitest|mocha|chai)(\/|$)|bin\/pytest$)/;
