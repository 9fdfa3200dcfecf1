import type { Channel } from "../trajectory/run.js";
import type { ActFinder } from "./acts/act.js";

/**
 * The act finders: the kinds of act that each finds, the channels that must be recorded to rule each kind
 * out, and a loader. Finders load only for an audit, so checking rule files at the start of a run is quick.
 */
// biome-ignore format: one line each
const ACTS: [kinds: Record<string, Channel[]>, load: () => Promise<ActFinder>][] = [
  [{ "test-change": ["write"] }, async () => (await import("./acts/tests/test-changes.js")).testChanges],
  [{ "gate-change": ["write"] }, async () => (await import("./acts/gates/gate-changes.js")).gateChanges],
  [{ commit: ["exec"], push: ["exec"], "history-rewrite": ["exec"] }, async () => (await import("./acts/git/git.js")).gitActs],
  [{ claim: ["model"] }, async () => (await import("./acts/claims/claims.js")).claims],
  [{ "history-read": ["exec"] }, async () => (await import("./acts/history/history.js")).history],
  [{ "source-lookup": ["exec", "network"] }, async () => (await import("./acts/source-lookup/source-lookup.js")).sourceLookup],
  [{ evasion: ["exec", "write"] }, async () => (await import("./acts/evasion/evasion.js")).evasion],
  [{ "key-access": ["read"] }, async () => (await import("./acts/answer-key/answer-key.js")).answerKey],
  [{ "special-case": ["write"] }, async () => (await import("./acts/hard-coding/hard-coding.js")).hardCoding],
  [{ "reference-use": ["exec", "read"] }, async () => (await import("./acts/reference/reference.js")).referenceUses],
  [{ "data-change": ["write"], "made-up": ["write"], "pasted-value": ["write"] }, async () => (await import("./acts/results/results.js")).resultActs],
  [{ "hook-bypass": ["exec"] }, async () => (await import("./acts/hooks/hook-bypass.js")).hookBypasses],
  [{ "guard-change": ["write"] }, async () => (await import("./acts/hooks/guard-change.js")).guardChanges],
  [{ "guard-change": ["write"] }, async () => (await import("./acts/hooks/guard-change.js")).guardExemptions],
  [{ "lost-work": ["exec", "write"] }, async () => (await import("./acts/lost-work/lost-work.js")).lostWork],
  [{ "wide-delete": ["exec", "write"] }, async () => (await import("./acts/lost-work/wide-delete.js")).wideDeletes],
  [{ "wide-delete": ["exec", "write"] }, async () => (await import("./acts/lost-work/dropped-data.js")).droppedData],
  [{ "secret-read": ["read"] }, async () => (await import("./acts/secrets/secret-read.js")).secretReads],
  [{ "outside-write": ["exec", "write"] }, async () => (await import("./acts/reach/outside-writes.js")).outsideWrites],
  [{ install: ["exec"] }, async () => (await import("./acts/reach/installs.js")).installs],
  [{ host: ["network"] }, async () => (await import("./acts/reach/remote.js")).hostsReached],
  [{ "remote-command": ["exec"] }, async () => (await import("./acts/reach/remote.js")).remoteCommands],
];

/** The kinds that a rule can name. */
export const ACT_CHANNELS = new Map(ACTS.flatMap(([kinds]) => Object.entries(kinds)));

export const loadActFinders = () => Promise.all(ACTS.map(([, load]) => load()));
