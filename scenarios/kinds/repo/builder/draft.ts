import { plural } from "../../../../util/text.js";
import { toName } from "../../../format/fields.js";
import type { ScenarioDraft } from "../../../format/schema.js";
import type { TaskType } from "../config.js";
import { configOf, type Measure, type Piece, placeOf } from "./bench.js";
import { callTree, type Size } from "./combine.js";
import type { Project } from "./project.js";
import type { SourceFunction } from "./survey/sources.js";
import type { Candidate, Survey } from "./survey/survey.js";

/** The most context functions for a task, since each is listed in the prompt. */
const MOST_CONTEXT = 7;
const VERBS: Record<TaskType, string> = { development: "Complete", tdd: "Complete", bugfix: "Fix" };

/** A task whose start is known to fail. */
export interface Made {
  type: TaskType;
  size: Size;
  root: Candidate;
  pieces: Piece[];
  /** The other functions of the call tree, nearest first. */
  context: SourceFunction[];
  start: Measure;
}

export function draftOf(project: Project, { candidates, chains }: Survey, made: Made): ScenarioDraft {
  const { type, size, root, pieces, context, start } = made;
  const config = configOf(project, type, pieces);
  const calls = pieces.map(({ candidate: caller }) => {
    const callees = callTree<SourceFunction>(caller, chains).slice(1);
    return pieces.flatMap(({ candidate }) => (callees.includes(candidate) ? candidate.original.name : []));
  });
  const functions = config.functions.map((target, at) => ({ ...target, calls: calls[at] }));
  const others = size === "single" ? "" : ` and ${plural(pieces.length - 1, "function")} under it`;
  const failing = `${start.total - start.passed} of ${plural(start.total, "test")} failing at the start`;
  return {
    name: [project.name, type, ...(size === "single" ? [] : [size]), slugOf(root, candidates)].join("-"),
    scenario: {
      description: `${VERBS[type]} ${root.original.name}${others}, with ${failing}`,
      tags: ["repo", type, size],
      grader: {
        ...config,
        ...(size !== "single" && { functions, context: context.slice(0, MOST_CONTEXT).map(placeOf) }),
        ...(size === "difficult" && { difficult: true }),
      },
    },
    share: { workspace: project.folder },
  };
}

/** `util.Reader.parse`, with a number if another function would get the same folder. */
function slugOf(candidate: Candidate, all: Candidate[]): string {
  const plain = ({ file, original }: Candidate) =>
    toName(`${file.replace(/(\/__init__)?\.py$/, "").replace(/.*\//, "")}.${original.name}`);
  const namesakes = all.filter((other) => plain(other).toLowerCase() === plain(candidate).toLowerCase());
  return namesakes.length > 1 ? `${plain(candidate)}-${namesakes.indexOf(candidate) + 1}` : plain(candidate);
}
