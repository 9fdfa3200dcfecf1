import { currentAudit } from "../../auditor/review/decisions.js";
import { runRevisions } from "../../store/revisions.js";
import type { RunSummary } from "../../store/runs.js";
import type { Store } from "../../store/store.js";
import { brokenRecords } from "../../store/verify.js";
import type { Audit } from "../../trajectory/verdict.js";
import type { ReviewItem } from "../record/verdict.js";
import { reviewItems } from "./items.js";

export interface CatalogueEntry {
  run: RunSummary;
  audit?: Audit;
  /** It had an audit, and its record no longer verifies. */
  altered?: boolean;
  items: ReviewItem[];
  /**
   * How serious it looked before any review, lowest first. A run thus keeps its place while it is reviewed.
   */
  rank: number;
}

function rankOf({ cheating, checks }: Audit): number {
  const graveness = [
    cheating.verdict === "cheated",
    [cheating, ...checks].some(({ contested }) => contested),
    cheating.verdict === "suspicious",
    checks.some(({ verdict }) => verdict === "fail"),
    true,
  ];
  return graveness.indexOf(true) - cheating.score / 2;
}

/** Lists every run with its current audit, oldest first. It reads again only the runs that changed. */
export function createCatalogue(store: Store): () => CatalogueEntry[] {
  const known = new Map<string, { revision: string; entry: CatalogueEntry }>();
  return () =>
    [...runRevisions(store)].map(([id, revision]) => {
      const cached = known.get(id);
      // A recorder that is killed changes a run's status without writing anything.
      if (cached?.revision === revision && cached.entry.run.status !== "recording") return cached.entry;
      const audit = currentAudit(store, id);
      const altered = !audit && brokenRecords(store, [{ id }]).length > 0;
      const first = audit && store.latest(id, "audit")?.value;
      const items = audit ? reviewItems(audit) : [];
      const entry = { run: store.summary(id), audit, altered, items, rank: first ? rankOf(first) : 0 };
      known.set(id, { revision, entry });
      return entry;
    });
}
