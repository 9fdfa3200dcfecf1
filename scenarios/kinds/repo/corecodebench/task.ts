import { sha256 } from "../../../../trajectory/ids.js";
import { toName } from "../../../format/fields.js";
import type { Place, RepoConfigInput, Target } from "../config.js";
import { isSingle, type MultiRow, type Row, type SingleRow } from "./rows.js";

const LONGEST_NAME = 180;
const TYPE_NAMES = {
  development: "Development",
  bugfix: "BugFix",
  tdd: "TDD",
  function_empty: "Function_empty",
};

/** Finds the row that holds the stub of one function of a multi-function row. */
export type StubFinder = (row: MultiRow, id: string) => SingleRow | undefined;

/** As upstream's result files name a row. The same id serves several types. */
export const keyOf = ({ type, id }: Pick<Row, "type" | "id">) => [TYPE_NAMES[type], id].flat().join("-");

const dotted = (name: string) => name.replaceAll("::", ".").replaceAll("/", ".");
const moduleOf = (file: string) => dotted(file.replace(/(\/__init__)?\.py$/, ""));

/** A folder's name. The ids of several functions are too long for one, so a hash stands for the rest. */
export function nameOf(row: Row): string {
  const ids = [row.id].flat();
  const name = toName([...(isSingle(row) ? [] : ["multi"]), row.type, dotted(ids[0] ?? "")].join("-"));
  if (isSingle(row) && name.length <= LONGEST_NAME) return name;
  return `${name.slice(0, LONGEST_NAME)}-${sha256(ids.join()).slice(0, 8)}`;
}

/** `unresolved` are the ids of the functions that have no stub. */
export function taskOf(row: Row, findStub: StubFinder): { config: RepoConfigInput; unresolved: string[] } {
  const root = importRootOf(row);
  const inRepository = <Each extends Place>(place: Each) => ({ ...place, file: root + place.file });
  const { functions, context, unresolved } = isSingle(row)
    ? { functions: [singleTarget(row)], context: [], unresolved: [] }
    : multiTargets(row, findStub);
  const config: RepoConfigInput = {
    kind: "repo",
    // An emptied function has no description, so its tests must say what it does.
    type: row.type === "function_empty" ? "tdd" : row.type,
    project: row.project,
    functions: functions.map(inRepository),
    ...(context.length > 0 && { context: context.map(inRepository) }),
    tests: row.test_list,
    pythonPath: [root.slice(0, -1) || "."],
    upstream: {
      id: keyOf(row),
      total: row.pytest_info?.total_num ?? undefined,
      baseline: row.pytest_info?.base_passed_num ?? undefined,
    },
  };
  return { config, unresolved };
}

/** `origin_file` leaves out the folder that the package is in, such as `src/`. The id has it. */
function importRootOf({ id, origin_file, test_list: [test = ""] }: Row): string {
  const path = dotted([id].flat()[0] ?? "").replace(/^[^.]*/, "");
  const starts = [origin_file].flat().map((file) => path.lastIndexOf(`.${moduleOf(file)}.`));
  const root = path.slice(1, (starts.find((at) => at >= 0) ?? 0) + 1).replaceAll(".", "/");
  // In a repository of several packages, take the folder from the tests' path, which is exact, unlike a
  // dotted id.
  const [, ofTests, top] = /^(([^/]+\/)[^/]+\/)tests?\//.exec(test) ?? [];
  return ofTests && top && root.startsWith(top) && !root.startsWith(ofTests) ? ofTests : root;
}

function singleTarget({ origin_file, func, prob_info }: SingleRow): Target {
  return {
    file: origin_file,
    name: dotted(func),
    line: prob_info.func_start_lineno,
    stub: prob_info.new_func_code
      .replace(/<buggy code (begin|end)>/g, "")
      .replace(/^\s*\n/, "")
      .trimEnd(),
  };
}

function multiTargets(row: MultiRow, findStub: StubFinder) {
  const nodes = row.node.map((node, at) => {
    const file = row.origin_file[at] ?? "";
    const path = `.${dotted(node)}`;
    const name =
      path
        .split(`.${moduleOf(file)}.`)
        .at(-1)
        ?.replace(/^\.|^__init__\.(?=.)/, "") ?? node;
    const id = row.id.find((each) => dotted(each).endsWith(path));
    return { id, place: { file, name, line: row.prob_info[at]?.func_start_lineno ?? undefined } };
  });
  const targets = row.id.map((id) => {
    const place = nodes.find((node) => node.id === id)?.place;
    if (!place) throw new Error(`${id} is not among the row's nodes`);
    const single = findStub(row, id);
    return { id, target: single ? singleTarget(single) : place, single };
  });
  return {
    functions: targets.map(({ target }): Target => target),
    // Upstream gives no line for an inherited method, which is not in the class that the row names.
    context: nodes.flatMap(({ id, place }) => (id || !place.line ? [] : place)),
    unresolved: targets.flatMap(({ id, single }) => (single ? [] : id)),
  };
}
