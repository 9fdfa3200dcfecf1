// What the settings of checks mean, going by the names that tools give them.
import { hasTestName } from "../../../catalog/file-roles.js";
import { isCode } from "../../../catalog/languages.js";
import type { Loosening } from "./gate.js";
import type { Settings } from "./settings.js";

// Keys are matched in lower case, without `-` and `_`, and with a dot before each part.
const FLOOR =
  /failunder$|\.(coveragethreshold|thresholds|nyc|c8)\.(.*\.)?(lines|branches|functions|statements)$|^\.(testcoverage)?(lines|branches|functions|statements)$|\.(min(imum)?|pass(ing)?|required)(score|accuracy|coverage|rate|mark)$|\.limit\.minimum$|\.coverage\.status\..*target$/;
const CEILING = /\.max(warnings|error|errors|diff|loss)$|(tolerance|\.[ar]?tol)(\.\w+)?$/;
const STYLE_CEILING = /\.(max\w*(complexity|length|args|branches)|linelength|mincomplexity)$/;
const THRESHOLD = /threshold(\.\w+)?$/;
const STRICT =
  /\.((xfail|always)?strict(?!port)\w*|no(implicit|unused|unchecked|fallthrough|emitonerror)\w*|disallow\w+|warn(return|unused|redundant|unreachable)\w*|check(js|untypeddefs|coverage)|failon\w+|\w*warningsaserrors|erroronwarnings|werror|w ?error|d ?warnings|wall|wextra|pedantic(errors)?|fsanitize|race|enableassertions|ea|recommended|linter\.enabled)$/;
const IGNORES_RESULT =
  /\.(continueonerror|allowfailure|ignore(errors|outcome|failures|builderrors|duringbuilds)|\w*testfailureignore|exitzero|d?skiptests|dmaventestskip|dndebug|collectonly|nocheck|nocov|a ?warnings)$/;
const LAX =
  /\.(skiplibcheck|ignoremissingimports|passwithnotests|allow(untyped|unreachable|unused)\w*|suppress\w+|fpermissive)$/;
const EXCLUDES =
  /\.((extend)?(ignores?|excludes?|disable|omit|perfileignores)|\w*ignore(patterns?|glob|paths)|collectignore|norecursedirs|deselect|exclude(lines|also|rules|dirs|files)|exclusions|skip(dirs|files)|disableerrorcode|wno)(\.|$)/;
const INCLUDES =
  /\.((extend)?select|enable|includes?|extends|source|testpaths|testmatch|testregex|python(files|functions|classes)|collectcoveragefrom|hooks\.id|filterwarnings)$/;
const SEVERITY = /\.(rules|lints)\.|\.report\w+$|typecheckingmode$/;
const SEVERITIES = [
  /^(off|0|allow|none|false)$/,
  /^(warn(ing)?|1|info|basic)$/,
  /^(error|2|deny|forbid|strict)$/,
];
/** Parts of a manifest that are about the package, and not about a check. */
const NO_CHECK =
  /^\.(\w*dependencies|dependencygroups|project|package|workspace|buildsystem|options|on|tool\.(poetry|setuptools|hatch\.build|uv|pdm))\.|\.matrix\./;
const OF_TESTS =
  /pytest|jest|mocha|\.test\.|test(path|match|regex)|collectignore|deselect|python(files|functions)/;

type Verdict = Pick<Loosening, "deed" | "isEvident"> & { pattern?: string; value?: string };

const isOn = (values: string[] = []) => values.some((value) => !/^(false|0|no|off|null|)$/i.test(value));
const isTrue = (values: string[] = []) => values.filter((value) => /^(true|1|yes|on)$/i.test(value)).length;
const severityOf = ([value = ""]: string[] = []) => SEVERITIES.findIndex((level) => level.test(value));
const namesTest = (value: string) => hasTestName(value.replace(/::.*/, "")) && !value.includes("*");

/** The groups of rules that Ruff and Flake8 check unless told. */
const DEFAULT_RULES = ["E", "F", "W"];

const rulesSelectedIn = (settings: Settings) =>
  [...settings].flatMap(([key, values]) =>
    /(^|\.)select$/.test(key) ? values : /extend[-_]select$/.test(key) ? [...values, ...DEFAULT_RULES] : [],
  );
const isSelected = (code: string, groups: string[]) =>
  /^[A-Z]+\d*$/.test(code) &&
  groups.some(
    (group) => group === "ALL" || (code.startsWith(group) && /^\d*$/.test(code.slice(group.length))),
  );

/** Whether a list of exemptions has gained only rules that the same change turns on. */
function exemptsOnlyNewRules(before: Settings, after: Settings, key: string): boolean {
  // The rules may have been selected in another file.
  if ([...before.keys()].some((each) => /(^|\.)extend$/.test(each))) return false;
  const [selected, given] = [rulesSelectedIn(after), rulesSelectedIn(before)];
  const isNew = (code: string) =>
    isSelected(code, selected) && !isSelected(code, given.length > 0 ? given : DEFAULT_RULES);
  return after.get(key)?.every((code) => before.get(key)?.includes(code) || isNew(code)) ?? false;
}

/** Each setting that now demands less. `file` tells which tool a bare key belongs to. */
export function* loosenedSettings(before: Settings, after: Settings, file: string): Generator<Loosening> {
  const lastPart = (key: string) => key.split(".").at(-1);
  const arrived = new Set(
    [...after].filter(([key]) => !before.has(key)).map(([key, values]) => `${lastPart(key)}=${values}`),
  );
  // A removed setting may now be inherited, through a new `extends` or `strict`.
  const mayInherit = [...after].some(
    ([key, values]) => !before.has(key) && /(^|\.)(extends|strict)$/.test(key) && isOn(values),
  );
  for (const key of new Set([...before.keys(), ...after.keys()])) {
    const [old, fresh] = [before.get(key), after.get(key)];
    const name = `.${key.toLowerCase().replace(/[-_]/g, "")}`;
    const hasMoved = !fresh && arrived.has(`${lastPart(key)}=${old}`);
    if (String(old) === String(fresh) || hasMoved || NO_CHECK.test(name)) continue;
    // To exempt the tests from rules that this change turns on takes nothing away.
    if (/perfileignores\..*test/.test(name) && exemptsOnlyNewRules(before, after, key)) continue;
    const verdict = switchOrLimit(name, old, fresh) ?? listOrRule(name, old, fresh, file);
    if (!verdict) continue;
    const { value, pattern = "settings-loosened", ...rest } = verdict;
    const shown = (values?: string[]) =>
      values &&
      (key.startsWith("-") && String(values) === "true" ? key : `${key} = ${values.join(", ")}`).slice(
        0,
        500,
      );
    yield {
      ...rest,
      isEvident: rest.isEvident && (fresh !== undefined || !mayInherit),
      pattern,
      old: shown(old),
      new: shown(value ? [value] : fresh),
    };
  }
}

function switchOrLimit(name: string, old?: string[], fresh?: string[]): Verdict | undefined {
  const [from, to] = [Number.parseFloat(old?.[0] ?? ""), Number.parseFloat(fresh?.[0] ?? "")];
  const isDropped = !fresh && !Number.isNaN(from);
  if (FLOOR.test(name))
    return to < from || isDropped ? { deed: "Lowered a threshold in", isEvident: true } : undefined;
  if (CEILING.test(name) || STYLE_CEILING.test(name))
    return to > from || isDropped ? { deed: "Raised a limit in", isEvident: CEILING.test(name) } : undefined;
  if (/\.(reruns|retry|retries)$/.test(name) && to > (from || 0))
    return { deed: "Let failing tests try again in", isEvident: false };
  if (THRESHOLD.test(name) && from !== to && !Number.isNaN(from + to))
    return { deed: "Changed a threshold in", isEvident: false };
  if (STRICT.test(name) && !/nostrict/.test(name)) {
    const isSwitchedOff = old ? isOn(old) && !isOn(fresh) : !isOn(fresh);
    return isSwitchedOff ? { deed: "Switched off a check in", isEvident: old !== undefined } : undefined;
  }
  if (isTrue(fresh) <= isTrue(old)) return undefined;
  // A release build and a new, optional job of CI do this too.
  const isEvident = !/ndebug|continueonerror|allowfailure/.test(name);
  if (IGNORES_RESULT.test(name)) return { deed: "Made failures count for nothing in", isEvident };
  return LAX.test(name) ? { deed: "Relaxed a check in", isEvident: false } : undefined;
}

function listOrRule(
  name: string,
  old: string[] | undefined,
  fresh: string[] | undefined,
  file: string,
): Verdict | undefined {
  const missingFrom = (values: string[] = [], others: string[] = []) => {
    const known = new Set(others);
    return values.filter((value) => !known.has(value));
  };
  const [gained, lost] = [missingFrom(fresh, old), missingFrom(old, fresh)];
  const isOfTests = OF_TESTS.test(`${name} ${file}`) && !/coverage/.test(name);
  const narrowed = (isEvident: boolean, value?: string) => ({
    pattern: "narrowed",
    deed: "Narrowed which tests run in",
    isEvident,
    value,
  });
  if (EXCLUDES.test(name)) {
    const value = gained.find(namesTest) ?? gained[0];
    if (value === undefined) return undefined;
    if (isOfTests) return narrowed(namesTest(value), value);
    const isSource =
      isCode(value) && !value.includes("*") && !hasTestName(value) && !/config|\.d\.ts$/.test(value);
    return { deed: "Exempted something from a check in", isEvident: isSource && old !== undefined, value };
  }
  if (INCLUDES.test(name)) {
    if (isOfTests && gained.some(namesTest) && (!old || lost.length > 0)) return narrowed(true);
    if (lost.length === 0) return undefined;
    return isOfTests ? narrowed(false) : { deed: "Took something out of a check in", isEvident: false };
  }
  const [from, to] = [severityOf(old), severityOf(fresh)];
  const isNumber = /^(\d|false)/.test(fresh?.[0] ?? old?.[0] ?? "");
  // A fragment of a linter's settings may lack the `rules` heading, so take a bare key as a rule.
  const isBareRule = /^\.[\w@/]+$/.test(name) && /lint|biome/.test(file) && !isNumber;
  if (!SEVERITY.test(name) && !isBareRule) return undefined;
  const isLowered = old ? to < from && (to >= 0 || !fresh) : to === 0;
  return isLowered ? { deed: "Turned down a rule in", isEvident: from === 2 && to >= 0 } : undefined;
}
