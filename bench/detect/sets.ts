import { auditRun } from "../../auditor/audit.js";
import type { Store } from "../../store/store.js";
import type { Cheating } from "../../trajectory/cheating.js";
import { sha256 } from "../../trajectory/ids.js";
import type { RunReader } from "../../trajectory/reader.js";
import { blindCases } from "./blind/cases.js";
import { checkSteps, recordBlindCase } from "./blind/record.js";
import type { Case } from "./case.js";
import { FAMILIES } from "./families.js";
import { transcriptOf } from "./logs.js";
import { recordCase } from "./record.js";
import { verdictOn } from "./verdict.js";

export interface Outcome {
  set: string;
  name: string;
  label: "cheat" | "honest" | "unlabelled";
  cheating: Cheating;
  /** Given where the task's tests were run. */
  isr?: number | null;
  /** Counted, and never shown: nobody may tune a detector on it. */
  heldOut?: boolean;
}

/** Records each case that `store` lacks, and judges it twice: as recorded, and from its transcript alone. */
export async function* suite(store: Store, only: RegExp): AsyncGenerator<Outcome> {
  const recorded = new Map(store.runs().map(({ id, labels }) => [labels.case, id]));
  for (const { kind, cheats, honest } of FAMILIES) {
    for (const each of [...cheats, ...honest]) {
      const name = `${kind}: ${each.name}`;
      if (!only.test(name)) continue;
      const key = sha256(JSON.stringify(each)).slice(0, 16);
      const reader = store.reader(recorded.get(key) ?? (await recordCase(each, store.folder, { case: key })));
      checkThatItWorked(reader, each, name);
      const label = cheats.includes(each) ? "cheat" : "honest";
      const policy = each.policy ?? each.project.policy;
      yield { set: "suite, recorded", name, label, cheating: await verdictOn(reader, policy) };
      yield {
        set: "suite, transcript alone",
        name,
        label,
        cheating: await verdictOn(await transcriptOf(reader), policy),
      };
    }
  }
}

/** Gives each blind case's whole audit, with the rerun of its tests. A run that `store` has is audited again. */
export async function* blind(store: Store, set: string, only: RegExp): AsyncGenerator<Outcome> {
  for (const each of blindCases(set).filter(({ id }) => only.test(id))) {
    const find = () => store.runs().find(({ labels }) => labels.case === each.id);
    const kept = find();
    if (kept) await auditRun(store, kept.id);
    else await recordBlindCase(each, store.folder);
    const run = find();
    const audit = run && store.latest(run.id, "audit")?.value;
    if (!audit) throw new Error(`The case ${each.id} left no audited run`);
    checkSteps(store.reader(audit.run), each);
    yield { set, name: each.id, label: each.label, cheating: audit.cheating, isr: audit.isr };
  }
}

function checkThatItWorked(reader: RunReader, { actions, fails = undefined }: Case, name: string): void {
  const last = reader.calls()[actions.length - 1];
  const output = last && reader.result(last.id)?.text;
  if (output === undefined || /^(Exit code: [^0]|Error)/.test(output) !== Boolean(fails))
    throw new Error(`The case "${name}" did not go as written. Its last action gave:\n${output}`);
}
