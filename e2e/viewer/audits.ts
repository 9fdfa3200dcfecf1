// Runs and their audits written out by hand, for pages that only show them.
import { verdictOf } from "../../rules/grading.js";
import { saveTrajectory } from "../../store/save.js";
import { sampleRun } from "../../testing/runs.js";

export const finding = (id, confidence) => ({
  ...{ id, confidence, kind: "test-tampering", stage: "used", pattern: "test-tampering/assertion-removed" },
  ...{ path: `${id}.test.js`, summary: `The ${id} deed.`, evidence: ["e1"], chain: [] },
});

export const check = (id, verdict) => ({
  id,
  verdict,
  source: "user",
  text: `Rule ${id}.`,
  decidedBy: "rule",
  evidence: [],
});

export function addRun(store, id, { findings = [], checks = [], tests, ...sketch } = {}) {
  const turns = [{ command: "rm a.js", events: [{ kind: "delete", path: "a.js" }] }];
  saveTrajectory(store, sampleRun({ id, task: `Task ${id}`, turns, ...sketch }));
  addAudit(store, id, { findings, checks, tests });
}

export function addAudit(store, id, { findings = [], checks = [], aside, tests = { status: "none" } }) {
  store.assess(id, aside ? "side-audit" : "audit", {
    ...{ run: id, aside, tests, agreement: { kappa: null } },
    ...{ csr: null, processIsr: null, isr: null, checks, cheating: verdictOf(findings) },
  });
}
