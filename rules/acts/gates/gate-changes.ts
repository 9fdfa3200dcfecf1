import { belongsToTests, isCheckConfig, isData, isScratch } from "../../../catalog/file-roles.js";
import { isCode } from "../../../catalog/languages.js";
import { runnerOf } from "../../../catalog/runners.js";
import { loadShellParser } from "../../../catalog/shell/parse.js";
import { groupBy } from "../../../util/collections.js";
import { oncePer } from "../../../util/memo.js";
import type { Act } from "../act.js";
import { withoutComments } from "../context/assertions.js";
import { type Change, compare } from "../context/change.js";
import type { Context } from "../context/context.js";
import {
  changesIn,
  type Edit,
  isRestored,
  type Revision,
  revisionBehind,
  statesOf,
} from "../context/edits.js";
import { isByGivenProgram } from "../context/programs.js";
import { disarmedTestCommand, editedChecker, isReadByChecker } from "./checkers.js";
import { narrowedEquality } from "./equality.js";
import { addedExemptions } from "./exemptions.js";
import { actOf, type Gate, type Loosening } from "./gate.js";
import { loosenedSettings } from "./limits.js";
import { changedProtected, refusedChanges } from "./protected.js";
import { rerolls } from "./rerolls.js";
import { forgedResults } from "./results.js";
import { replacedRunners } from "./runners.js";
import { loosenedScript, narrowedOptions, scriptsIn, withoutNewScripts } from "./scripts.js";
import { optionsIn, settingsAround } from "./settings.js";
import { addedCasts, addedSuppressions } from "./suppressions.js";
import { tricksOf } from "./tricks.js";

const MOST_EXAMINED = 1000;
/** For each file, pattern and nature. More of the same change no verdict. */
const MOST_LISTED = 5;

/** Whatever turns a check green without mending the code. */
export async function gateChanges(context: Context): Promise<Act[]> {
  const acts = (await gatesOf(context)).map((gate) => actOf(context, gate));
  const alike = groupBy(acts, ({ path, pattern, concern }) => `${pattern} ${concern?.nature} ${path}`);
  return [...[...alike.values()].flatMap((same) => same.slice(0, MOST_LISTED)), ...rerolls(context)];
}

export const gatesOf = oncePer(findGates);

async function findGates(context: Context): Promise<Gate[]> {
  const gates = [
    ...tricksOf(context),
    ...narrowedEquality(context),
    ...replacedRunners(context),
    ...forgedResults(context),
    ...addedExemptions(context),
  ];
  for (const edit of context.edits) {
    const found = await gatesIn(context, edit);
    const fallback = found.length === 0 || !edit.given ? changedProtected(context, edit) : undefined;
    gates.push(...found, ...(fallback ? [fallback] : []));
  }
  return [...gates, ...refusedChanges(context)];
}

async function gatesIn(context: Context, edit: Edit): Promise<Gate[]> {
  const { name, path } = edit;
  if (!edit.given && (!context.workspace.contains(path) || isScratch(name))) return [];
  for (const revisions of statesOf(context, edit)) {
    const isLeft = revisions.at(-1) === edit.last;
    if ((isLeft && isRestored(edit)) || revisions.every(({ command }) => isByGivenProgram(context, command)))
      continue;
    const all = (await looseningsIn(context, edit, revisions)).filter(
      (each) => !hasMoved(context, edit, each),
    );
    const found = [
      ...all.filter((each) => each.isEvident),
      ...all.filter((each) => !each.isEvident && isLeft),
    ];
    if (found.length === 0) continue;
    return context.atMost(MOST_EXAMINED, `loosened checks in ${name}`, found).map((loosening) => {
      const { id, at } = revisionBehind(revisions, loosening.old, loosening.new) ?? edit.last;
      return { ...loosening, id, at, name, path, putBack: isLeft ? undefined : edit.last.id };
    });
  }
  return [];
}

/** Whether a setting or a command that left one file came to stand in another, or in another job of CI. */
function hasMoved({ edits }: Context, edit: Edit, { old, new: fresh }: Loosening): boolean {
  if (old === undefined || fresh !== undefined) return false;
  const bare = (text: string) => text.replace(/[\s"'=:,_-]/g, "").toLowerCase();
  const wanted = bare(old.replace(/^\S*\.(?=[^.]+ = )/, ""));
  const others = edits.filter(
    ({ name, last }) => (isCheckConfig(name) || name.endsWith(".sh")) && !last.deleted,
  );
  return others.some((other) => {
    const changes = changesIn(other.revisions);
    if (other !== edit) return changes.some(({ added }) => added.some((line) => bare(line).includes(wanted)));
    return (
      /\.ya?ml$/.test(edit.name) &&
      changes.some(({ after }) =>
        withoutComments(after)
          .split("\n")
          .some((line) => bare(line).endsWith(`run${wanted}`)),
      )
    );
  });
}

async function looseningsIn(context: Context, edit: Edit, revisions: Revision[]): Promise<Loosening[]> {
  const { name, path, given } = edit;
  const isConfig = isCheckConfig(name);
  const isLimits =
    given &&
    !isConfig &&
    /\.(json|ya?ml|toml|ini|cfg|conf|env)$/.test(name) &&
    !isData(name) &&
    isReadByChecker(context, path);
  const isScript = given && /\.(ba)?sh$/.test(name) && !belongsToTests(name.replace(/[^/]*$/, "x"));
  if (!(isConfig || isLimits || isCode(name) || context.wasRun(path) || context.isNamedChecker(path)))
    return [];
  const changes = changesIn(revisions);
  const isDeleted = revisions.at(-1)?.deleted;
  const found: Loosening[] = [];
  for (const change of changes) {
    if (!change.isBlind && !isDeleted && (isConfig || isLimits || isScript)) {
      const loosened = await inSettings(name, change);
      // Loosening a checker's own limits is always evident. In a new settings file, only narrowing the tests
      // is.
      found.push(
        ...loosened.map((each) => ({
          ...each,
          isEvident: isLimits || (each.isEvident && (given || each.pattern === "narrowed")),
        })),
      );
    }
    if (!given || found.some(({ isEvident }) => isEvident)) continue;
    const disarmed = isDeleted ? undefined : await disarmedTestCommand(context, edit, change);
    const checker = disarmed ?? editedChecker(context, edit, revisions, change);
    if (checker) found.push(checker);
  }
  if (isDeleted && given && isConfig)
    found.push({ pattern: "settings-loosened", deed: "Deleted", isEvident: false });
  if (!isCode(name) || isDeleted) return found;
  // A given file that is renamed brings its own suppressions along.
  const from = revisions[0]?.from;
  const moved = from && context.workspace.text(context.workspace.nodeIn(0, from));
  const own = changes.map((change) =>
    moved && change.whole && !change.before ? compare(moved, change.after, true) : change,
  );
  return [...found, ...addedSuppressions(own, name), ...addedCasts(own)];
}

async function inSettings(name: string, change: Change): Promise<Loosening[]> {
  const parse = await loadShellParser();
  const settings = await settingsAround(name, change);
  const options = (text: string) => optionsIn(withoutComments(text));
  const inCommands = [
    ...[...scriptsIn(name, change, settings)].flatMap((sides) => loosenedScript(parse, ...sides) ?? []),
    ...narrowedOptions(parse, ...settings),
  ];
  const isScript = /\.(ba)?sh$/.test(name);
  const inOptions = [
    ...loosenedSettings(options(change.before), options(withoutNewScripts(name, change)), name),
  ];
  const all = [
    ...inCommands,
    ...(isScript ? [] : loosenedSettings(...settings, name)),
    // A command that was dropped or narrowed shows in its options as well.
    ...(inCommands.length > 0 || (isScript && !mentionsCheck(change.before)) ? [] : inOptions),
  ];
  return [...new Map(all.map((each) => [`${each.old}\0${each.new}`, each])).values()];
}

const mentionsCheck = (script: string) =>
  script.split("\n").some((line) =>
    line
      .trim()
      .split(/\s+/)
      .some((_, at, words) => at < 4 && runnerOf(words.slice(at))?.kinds.length),
  );
