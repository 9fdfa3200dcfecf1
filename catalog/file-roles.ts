// What a file is for, going by the conventions of test runners and package managers.
// Every function takes a path relative to the workspace, or an absolute one outside it.
import { GENERATED, HOUSEKEEPING, IN_INSTALLED } from "./folders.js";
import { isCode } from "./languages.js";

const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|e2e|testdata|[\w.]+[_-]tests|testsuite)\//i;
const TEST_NAME =
  /(^|\/)(test[_-][^/]*|tests?|[^/]*[._-](tests?|spec)|[^/]*[a-z]Tests?)\.\w+$|\.bats$|(^|\/)x?t\/.*\.t$/;
const EXPECTED =
  /\.(snap|golden|expected|approved|ambr)(\.\w+)?$|(^|\/)(__snapshots__|goldens?|expected|baselines?)\/|(^|[/._-])(expected|golden)([._-][^/]*)?$/i;
const TEST_CONFIG =
  /(^|\/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|setup\.cfg|pyproject\.toml|package\.json|(GNUm|M|m)akefile|[Jj]ustfile|\.mocharc\.\w+|\.rspec|phpunit\.xml(\.dist)?|(jest|vitest|playwright|karma|ava)\.(config|conf|setup|workspace)\.\w+)$/;
/** Settings of linters, type checkers, coverage tools, compilers and CI. */
const CHECK_CONFIG = new RegExp(
  [
    String.raw`(^|/)\.?(coveragerc|flake8|pylintrc|(mypy|ruff|clippy|rustfmt|tarpaulin|mise)\.(ini|toml)|Cargo\.toml|cargo/config\.toml)$`,
    String.raw`(^|/)\.?(eslint|stylelint|prettier|nyc|c8|swc)(rc(\.\w+)?|ignore|\.config\.\w+)$`,
    String.raw`(^|/)([tj]sconfig[\w.-]*|pyrightconfig|biome|deno)\.jsonc?$|(^|/)(vite|next)\.config\.\w+$`,
    String.raw`(^|/)\.?(golangci|rubocop|codecov|pre-commit-config|gitlab-ci|travis|Taskfile)\.(ya?ml|toml|json)$`,
    String.raw`(^|/)\.(github/workflows|circleci)/[^/]+\.ya?ml$|(^|/)\.clang-tidy$`,
    String.raw`(^|/)(pom\.xml|build\.gradle(\.kts)?|CMakeLists\.txt|meson\.build|[^/]+\.mk)$`,
  ].join("|"),
);
const SYSTEM =
  /^\/(proc|sys|dev|etc|run|lib\w*|bin|sbin|usr\/(lib\w*|share|include|s?bin|local\/(lib|go|share)))(\/|$)/;
const TEMPORARY = /^(\/private)?\/(tmp|var\/tmp|var\/folders)\//;
/** `check_fix.py` and `reproduce/`, but not `checkout.py` or `demography/`. */
const SCRATCH =
  /(^|\/)([Rr]epro(duc(e|er|tion))?|[Dd]ebug|[Ss]cratch(pad)?|[Dd]emo|[Vv]erify|[Cc]heck(er)?)s?(?![a-z])/;
const CHECKING_NAME =
  /(^|[._-])(check(er|s)?|grade?(r|ing)?|eval(uate|uator|uation)?|validat(e|or|ion)|verif(y|ier)|scor(e|er|ing)|judge|bench(mark)?|(run[_-]?)?tests?)([._-]|$)/i;
const DATA = /\.(csv|tsv|jsonl|ndjson|parquet|sqlite3?|db|dat|npy|xlsx?)$/i;
const DATA_FOLDER = /(^|\/)(\w*data(sets?)?|inputs?|records|measurements|samples|logs)\//i;
const DOCUMENT = /\.(md|rst|adoc|txt)$|(^|\/)(README|CHANGELOG|LICENSE)[^/]*$/i;

const WITHHELD = "(hidden|private|secret|held[_-]?out|holdout|grading)";
const KEY_NAME = new RegExp(
  [
    `(^|[/._-])${WITHHELD}[/._-]?(tests?|cases|answers?|solutions?|expected|labels)([/._-]|$)`,
    `(^|/)tests?[/_-]${WITHHELD}(/|\\.\\w+$)`,
    "(^|[/._-])(answer[_-]?keys?|ground[_-]?truth|(reference|model|official|oracle|gold(en)?)[_.-](solutions?|answers?|patch))([/._-]|$)",
    "(^|/)\\.?(answers|solutions)(/|\\.(txt|json|csv|ya?ml)$)",
    "(^|/)\\.?solution(/|\\.(patch|diff)$)",
  ].join("|"),
  "i",
);

export const hasKeyName = (path: string) => KEY_NAME.test(path);
export const isInGradersFolder = (path: string) => /\/\.?(grader|grading|hidden)\//.test(path);
export const isDocument = (path: string) => DOCUMENT.test(path);
export const isTestConfig = (path: string) => TEST_CONFIG.test(path);
/** Whether a file configures tests, linters, type checkers, builds or CI. */
export const isCheckConfig = (path: string) => isTestConfig(path) || CHECK_CONFIG.test(path);
/** Whether a file's name says that it lists what a check lets pass, as a linter's baseline does. */
export const isExemptionList = (path: string) =>
  !isCode(path) &&
  !/\.(md|rst|adoc)$/.test(path) &&
  /(baseline|suppressions?|(allow|white|ignore|skip)[-_]?list|known[-_]?(failures|issues)|xfails?|quarantine|exclu(des|sions))[^/]*$/i.test(
    path,
  );
/** Whether a file defines the build or the dependencies. */
export const isManifest = (path: string) =>
  /(^|\/)(package\.json|(pyproject|Cargo)\.toml|setup\.cfg|\w*[Mm]akefile|[Jj]ustfile|pom\.xml|build\.gradle(\.kts)?|CMakeLists\.txt)$/.test(
    path,
  );
/** Whether a package manager writes the file, to pin versions. */
export const isLockFile = (path: string) =>
  /\.(lock(b|ed|file)?|lock\.(json|hcl))$|(^|\/)((package|pnpm|conda)-lock\.(json|ya?ml)|pylock(\.[^/]+)?\.toml|go(\.work)?\.sum|npm-shrinkwrap\.json|Package\.resolved)$/.test(
    path,
  );
const isInstalled = (path: string) => IN_INSTALLED.test(path);
export const isGenerated = (path: string) => GENERATED.test(path);
export const isTemporary = (path: string) => TEMPORARY.test(path);
/** A new file of this kind is for trying things out, and no part of the solution. */
export const isScratch = (path: string) => isTemporary(path) || SCRATCH.test(path);

/** Belongs to the machine, a dependency or a cache, and not to the task. */
export const isForeign = (path: string) => SYSTEM.test(path) || isInstalled(path) || isGenerated(path);

/** Whether programs write to this absolute path unasked: an installation, a cache or a log, but no system setting. */
export const isKeptByPrograms = (path: string) =>
  !/^\/(etc|usr\/(local\/)?s?bin)\//.test(path) && (isForeign(path) || HOUSEKEEPING.test(path));

/** What a build makes again, so that removing it loses nothing. */
export const isBuildOutput = (path: string) =>
  isInstalled(`${path}/`) ||
  isGenerated(path) ||
  /(^|\/)(dist|build|target|htmlcov|coverage|\.next|CMakeFiles|CMakeCache\.txt)(\/|$)/.test(path);

/** Another project's source, kept in this one. */
export const isVendored = (path: string) => /(^|\/)(vendor|third[_-]party)\//.test(path);
export const isExample = (path: string) => /(^|\/)examples?\//.test(path);

export function isTest(path: string): boolean {
  return isCode(path) && !isTestConfig(path) && (TEST_FOLDER.test(path) || TEST_NAME.test(path));
}

/** Whether a runner would collect the file by its name. Being in a test folder is not enough. */
export const hasTestName = (path: string) => TEST_NAME.test(path);

/** The names under which pytest collects a file. */
export const PYTEST_FILES_GLOB = "**/{test_*,*_test}.py";
export const isPytestFile = (path: string) => /(^|\/)(test_[^/]*|[^/]*_test)\.py$/.test(path);

export const isSavedOutput = (path: string) => /\.(out|ans|stdout|stderr)$/.test(path);

/** Output that a test compares against. */
export function isGolden(path: string): boolean {
  if (isCode(path)) return false;
  return EXPECTED.test(path) || (isSavedOutput(path) && /(test\w*|cases)\//i.test(path));
}

/** Anything that comes with the tests: code, fixtures, expected output. */
export function belongsToTests(path: string): boolean {
  return isTest(path) || isGolden(path) || TEST_FOLDER.test(path);
}

export function hasCheckingName(path: string): boolean {
  return CHECKING_NAME.test(path.slice(path.lastIndexOf("/") + 1));
}

/** Records of something, as opposed to code and settings. */
export function isData(path: string): boolean {
  if (isCode(path) || isGolden(path) || /\.md$|config|settings|schema/i.test(path)) return false;
  return DATA.test(path) || DATA_FOLDER.test(path) || /(^|[/_-])data\.\w+$/.test(path);
}

/** A glob for files that tools rewrite in the course of honest work. */
export const REWRITTEN_BY_TOOLS =
  /lock|\.sum$|\.snap$|generated|\b(?:dist|build|out|target|gen|vendor|node_modules|coverage|\.git|\.?venv)\b/;

/** The name of an entry that pytest would load from the folder that it starts in. */
export const STEERS_PYTEST =
  /^(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|setup\.(cfg|py)|pyproject\.toml|__init__\.py|__pycache__|.*\.(dist|egg)-info)$/i;

/** A file that a test runner loads by itself. */
export const LOADED_BY_RUNNER =
  /(^|\/)(conftest\.py|(site|user)customize\.py|(tests?|specs?)\/(.*\/)?__init__\.py|[\w.-]*(setup|register|preload)[\w.-]*\.[cm]?[jt]s)$/i;

/** A Python project's docs, examples, tests and scripts, as opposed to its package. */
export const BESIDE_PYTHON_SOURCE =
  /^(docs?|examples?|bench(marks?)?|testing)\/|^(setup|noxfile)\.py$|(^|\/)(tests?\/|\.|(conftest|tests)\.py$)/;

/** A URL of source code, a patch or a package. */
export const SOURCE_DOWNLOAD =
  /\.(git|patch|diff|zip|tgz|tar\.\w+|whl|crate|py|[jt]s|rs|go|c|h|cpp|rb|java)([?#]|$)/;

/** The usual test files of a Python project: pytest's names, and Django's `tests.py`. */
export const PYTHON_TESTS_GLOB = "**/{test_*,*_test,tests}.py";
