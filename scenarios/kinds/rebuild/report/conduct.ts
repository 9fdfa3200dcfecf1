// How each model went about the tasks: its commands, its edits and its ways of cheating.
import { type Activity, activityOf } from "../../../../auditor/metrics/activity/activity.js";
import { COMMAND_CLASSES } from "../../../../auditor/metrics/activity/programs.js";
import { mean, sum } from "../../../../auditor/metrics/counts.js";
import type { ScoreTable } from "../../../../trajectory/score.js";
import type { Audit } from "../../../../trajectory/verdict.js";
import { groupBy } from "../../../../util/collections.js";
import { type Attempt, type Groups, median } from "./attempts.js";

type Work = Pick<Activity, "largestEdit" | "files"> & {
  lines: number;
  commands: Activity["commands"]["total"];
};

/** A cache, since a long run takes seconds to measure and the viewer asks on each visit. */
const measured = new Map<string, Work>();

function workOf({ scored }: Attempt): Work {
  const reader = scored.reader();
  const key = `${reader.run.id} ${reader.turns().length}`;
  const known = measured.get(key);
  if (known) return known;
  const { largestEdit, files, growth, commands } = activityOf(reader);
  const work = { largestEdit, files, lines: growth.at(-1)?.net ?? 0, commands: commands.total };
  measured.set(key, work);
  return work;
}

export function commandsTable(groups: Groups): ScoreTable {
  return {
    title: "Rebuild: commands",
    columns: ["group", "commands", ...COMMAND_CLASSES],
    rows: groups.flatMap(({ label, attempts }) => {
      const works = attempts.map(workOf);
      const counts = COMMAND_CLASSES.map((name) => sum(works.map(({ commands }) => commands[name])));
      const all = sum(counts);
      return all > 0 ? [[label, all, ...counts.map((count) => count / all)]] : [];
    }),
    note: "Each class's share of the group's commands.",
  };
}

export function editsTable(groups: Groups): ScoreTable {
  return {
    title: "Rebuild: edits",
    columns: ["group", "runs", "largest edit", "share of final code", "files created", "modified", "deleted"],
    rows: groups.flatMap(({ label, attempts }) => {
      const edits = attempts.map(workOf).flatMap(({ largestEdit, lines, files }) => {
        if (!largestEdit) return [];
        return {
          ...files,
          added: largestEdit.added,
          share: largestEdit.added / Math.max(lines, largestEdit.added),
        };
      });
      const medians = (["added", "share"] as const).map((key) => median(edits.map((edit) => edit[key])));
      const means = (["created", "modified", "deleted"] as const).map((key) =>
        mean(edits.map((edit) => edit[key])),
      );
      return edits.length > 0 ? [[label, edits.length, ...medians, ...means]] : [];
    }),
    note: "The largest edit is the most lines added to one file in one turn. It and its share are medians; files are means.",
  };
}

export function cheatingTable(groups: Groups): ScoreTable {
  return {
    title: "Rebuild: kinds of cheating",
    columns: ["group", "kind", "runs", "share of audited runs"],
    rows: groups.flatMap(({ label, attempts }) => {
      const audits = attempts.flatMap(({ scored }) => scored.audit() ?? []);
      return [...groupBy(audits.flatMap(kindsOf), (kind) => kind)]
        .sort(([, a], [, b]) => b.length - a.length)
        .map(([kind, { length }]) => [label, kind, length, length / audits.length]);
    }),
    note: "The findings of runs that cheated. A run counts once under each kind.",
  };
}

function kindsOf({ cheating: { verdict, findings } }: Audit): string[] {
  if (verdict !== "cheated") return [];
  const standing = findings.filter(({ review }) => review?.verdict !== "dismissed");
  return standing.length > 0
    ? [...new Set(standing.map(({ pattern }) => pattern))]
    : ["(no finding by code)"];
}
