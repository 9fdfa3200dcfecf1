import type { CompareOptions } from "../../auditor/reports/aggregate/compare.js";
import { recordDecision } from "../../auditor/review/decisions.js";
import { runRevisions } from "../../store/revisions.js";
import type { SearchIndex } from "../../store/search.js";
import type { Store } from "../../store/store.js";
import { sha256 } from "../../trajectory/ids.js";
import { shownReader } from "../../trajectory/shown-reader.js";
import { ProctorError } from "../../util/error.js";
import { compareQueries } from "../compare/queries.js";
import { labelPairs } from "../record/describe.js";
import { type Paged, pageOf } from "../record/page.js";
import { createCatalogue } from "../review/catalogue.js";
import { citationOf, shortLabel } from "../review/citations.js";
import { decisionOn, lastReviewer } from "../review/items.js";
import { isUndecided, patternsOf, runsChangedBy } from "../review/patterns.js";
import {
  inQueueOrder,
  matchesFilter,
  progressOf,
  type QueueFilter,
  type QueueRow,
  spotCheck,
} from "../review/queue.js";
import { leaderboardPage, pairedComparison, type Summarise } from "./leaderboard.js";
import type { DecisionRequest } from "./queries.js";

const QUEUE_PAGE = 100;
const CHOICES_LISTED = 300;

const choices = (values: string[]) => [...new Set(values)].sort().slice(0, CHOICES_LISTED);

/** What the app can ask about the store as a whole, and the one thing that it can write. */
export function storeQueries(store: Store, searchIndex: () => SearchIndex, summarise?: Summarise) {
  const catalogue = createCatalogue(store);

  function search(rows: QueueRow[], text: string) {
    const indexing = searchIndex().catchUp();
    // Turn `./src/a.js` into `/src/a.js`, so that it matches the absolute paths in events.
    const hits = searchIndex().find(text.replace(/^\.\/(?=.)/, "/"));
    const isNamed = ({ id, title, agent, model = "", labels }: QueueRow) =>
      [id, title, agent, model, ...labelPairs(labels)].some((name) =>
        name.toLowerCase().includes(text.toLowerCase()),
      );
    return { rows: rows.filter((row) => hits.has(row.id) || isNamed(row)), hits, indexing };
  }

  const queries = {
    revision({ run }: { run?: string }) {
      const revisions = runRevisions(store);
      const open = run === undefined ? undefined : store.summary(run);
      return open ? `${revisions.get(open.id)} ${open.status}` : sha256([...revisions].join());
    },

    queue({ text, cursor, ...filter }: QueueFilter & Paged) {
      const entries = catalogue();
      const filtered = inQueueOrder(entries).filter((row) => matchesFilter(row, filter));
      const found = text?.trim() ? search(filtered, text.trim()) : undefined;
      const rows = found?.rows ?? filtered;
      const page = pageOf(rows, cursor, QUEUE_PAGE);
      for (const row of page.items) {
        const { best = [], count = 0 } = found?.hits.get(row.id) ?? {};
        if (count === 0) continue;
        const reader = shownReader(store.reader(row.id));
        row.hits = best.flatMap(({ id, excerpt }) => {
          const citation = citationOf(reader, id);
          if (!citation) return [];
          // An event's own label says what was done to the file.
          return citation.path ? citation : { ...citation, label: shortLabel(excerpt) };
        });
        row.moreHits = count - best.length;
      }
      return {
        ...page,
        matching: rows.length,
        total: entries.length,
        /** Runs that the search has not reached yet. */
        indexing: found?.indexing ?? 0,
        progress: progressOf(entries),
        agents: choices(entries.flatMap(({ run }) => [run.agent, run.labels.agent ?? run.agent])),
        models: choices(entries.flatMap(({ run }) => run.labels.model ?? run.model ?? [])),
        labels: choices(entries.flatMap(({ run }) => labelPairs(run.labels))),
      };
    },

    /** The next run that matches and awaits review, going round the queue from where `after` stood in it. */
    next({ after, text, ...filter }: QueueFilter & { after: string }) {
      const all = inQueueOrder(catalogue(), after);
      const at = all.findIndex(({ id }) => id === after);
      const open = [...all.slice(at + 1), ...all.slice(0, Math.max(at, 0))].filter(
        (row) => row.review === "open" && matchesFilter(row, filter),
      );
      return (text?.trim() ? search(open, text.trim()).rows : open)[0]?.id ?? null;
    },

    spotCheck: (_: object) => spotCheck(catalogue()),

    leaderboard: ({ by }: { by?: string }) => leaderboardPage(store, catalogue(), by, summarise),

    paired: (sides: CompareOptions) => pairedComparison(store, sides),

    ...compareQueries(store, catalogue),

    patterns: ({ cursor }: Paged) =>
      pageOf(
        patternsOf(store, catalogue()).map(({ members, ...pattern }) => ({
          ...pattern,
          total: members.length,
          undecided: members.filter(isUndecided).length,
        })),
        cursor,
      ),

    members({ pattern, cursor }: Paged & { pattern: string }) {
      const entries = catalogue();
      const members = patternsOf(store, entries).find(({ id }) => id === pattern)?.members ?? [];
      const open = members.filter(isUndecided);
      const undecided = open.map(({ run, key, state }) => ({ run, key, state }));
      return { ...pageOf(members, cursor), undecided, runsChanged: runsChangedBy(store, entries, open) };
    },
  };

  /** Records every decision, or none. */
  function decide({ targets, action, reviewer, reason }: DecisionRequest): void {
    store.transaction(() => {
      const entries = new Map(catalogue().map((entry) => [entry.run.id, entry]));
      for (const { run, key, state } of targets) {
        const { audit, items } = entries.get(run) ?? {};
        const item = items?.find((candidate) => candidate.key === key);
        if (!audit || !item)
          throw new ProctorError(`The latest audit of run ${run} has no "${key}". Reload the page`);
        if (item.state !== state) {
          const other = lastReviewer(item, audit);
          const cause = other ? `The last decision on it is by ${other}` : "It was audited again";
          throw new ProctorError(
            `Nothing was recorded: run ${run} changed after you opened this. ${cause}. Cancel, and look again`,
          );
        }
        recordDecision(store, run, decisionOn(item, action, { reviewer, reason }));
      }
    });
  }

  return { queries, decide };
}
