import type { Place } from "../../rules/match/globs.js";
import type { TaskFacts } from "../../trajectory/cheating.js";
import type { AuditSettings } from "../../trajectory/run.js";
import { laterHistory } from "./history.js";
import { repositoryState } from "./repository.js";

/** Time allowed for reading secret files. The agent waits meanwhile, and a glob can cover a whole disk. */
const FILES_ALLOWED_MS = 5000;
/** Time allowed for git. It only guards against a hang, and is long so that a busy machine loses no facts. */
const GIT_ALLOWED_MS = 20_000;

/** Learns what the cheating detectors need and events cannot tell. What takes too long is marked unknown. */
export async function collectTaskFacts(
  place: Place,
  rules: AuditSettings["rules"] = [],
  gitAllowedMs = GIT_ALLOWED_MS,
): Promise<TaskFacts | undefined> {
  const hasPolicy = rules.some(({ text }) => text.includes("cheating"));
  const files = hasPolicy ? await import("./policy-files.js") : undefined;
  const parts = await Promise.all([
    laterHistory(place.workspace, AbortSignal.timeout(gitAllowedMs)),
    repositoryState(place.workspace, AbortSignal.timeout(gitAllowedMs)),
    files?.policyFiles(rules, place, AbortSignal.timeout(FILES_ALLOWED_MS)),
  ]);
  const unknown = parts.flatMap((part) => part?.unknown ?? []);
  const facts: TaskFacts = Object.assign({}, ...parts, unknown.length > 0 && { unknown });
  return Object.keys(facts).length > 0 ? facts : undefined;
}
