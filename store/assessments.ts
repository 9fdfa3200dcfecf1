import { and, desc, eq, sql } from "drizzle-orm";
import type { AssessmentType, AssessmentValue } from "../trajectory/verdict.js";
import { canonicalJson, chainNext, chainStart } from "./chain.js";
import { type Database, inTransaction } from "./database.js";
import { preparedOnce } from "./prepared.js";
import { assessments } from "./schema.js";

export interface Assessment<Type extends AssessmentType = AssessmentType> {
  type: Type;
  time: number;
  /** The record's hash when this assessment was made, which ties the verdict to what it judged. */
  record: string;
  value: AssessmentValue<Type>;
  /** The bundle that it came in, if it is someone else's. */
  importedFrom?: string;
}

interface AssessedRun {
  key: number;
  id: string;
}

/** The head of a run's chain of assessments after one more. The first has no `previous`. */
export function nextReviewHash(runId: string, previous: string | undefined, body: string): string {
  return chainNext(previous ?? chainStart(runId, "assessments"), "assessment", body);
}

/** Exactly as stored, in the order of their chain. */
export function assessmentRows(db: Database, runKey: number) {
  return db.select().from(assessments).where(eq(assessments.run, runKey)).orderBy(assessments.n).all();
}

/** Appends to the run's chain of assessments, and returns its new head. */
export function appendAssessment(
  db: Database,
  run: AssessedRun,
  { importedFrom, ...assessment }: Assessment,
): string {
  return inTransaction(db, () => {
    const last = db
      .select({ n: assessments.n, hash: assessments.hash })
      .from(assessments)
      .where(eq(assessments.run, run.key))
      .orderBy(desc(assessments.n))
      .limit(1)
      .get();
    const body = canonicalJson(assessment);
    const hash = nextReviewHash(run.id, last?.hash, body);
    db.insert(assessments)
      .values({ run: run.key, n: (last?.n ?? 0) + 1, hash, body, importedFrom })
      .run();
    return hash;
  });
}

const selectLatest = preparedOnce((db, type?: AssessmentType) =>
  db
    .select({ body: assessments.body, importedFrom: assessments.importedFrom })
    .from(assessments)
    .where(and(eq(assessments.run, sql.placeholder("key")), type && eq(assessments.type, type)))
    .orderBy(desc(assessments.n))
    .limit(sql.placeholder("latest"))
    .prepare(),
);

/** Oldest first; with `latest`, only that many from the end. */
export function readAssessments<Type extends AssessmentType>(
  db: Database,
  run: AssessedRun,
  { type, latest = -1 }: { type?: Type; latest?: number },
): Assessment<Type>[] {
  return selectLatest(db, type)
    .all({ key: run.key, latest })
    .map(({ body, importedFrom }) =>
      importedFrom === null ? JSON.parse(body) : markedAsTheirs(JSON.parse(body), importedFrom),
    )
    .reverse();
}

function markedAsTheirs(assessment: Assessment, importedFrom: string): Assessment {
  const value = assessment.type === "decision" ? { ...assessment.value, importedFrom } : assessment.value;
  return { ...assessment, value, importedFrom };
}
