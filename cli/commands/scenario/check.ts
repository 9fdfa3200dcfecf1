import type { Command } from "commander";
import pLimit from "p-limit";
import type { Proof } from "../../../scenarios/check.js";
import { loadScenarios } from "../../../scenarios/suite/load.js";
import { openStore } from "../../../store/store.js";
import { printable } from "../../../util/text.js";
import { interruptSignal } from "../../interrupt.js";
import { countingNumber, examples, SCENARIOS_ARGUMENT, type StoreOption } from "../../options.js";
import { printJson } from "../../output.js";

const CLAIMS: Record<Proof["of"], string> = {
  start: "the tests fail at the start",
  solution: "the tests pass with the reference solution",
  compliant: "the compliant script gets its verdicts",
  violating: "the violating script gets its verdicts",
};

export function defineCheck(command: Command): void {
  command
    .command("check")
    .description("prove that tests and scripted runs give the expected results; exits 1 if not")
    .argument("<scenarios...>", SCENARIOS_ARGUMENT)
    .option("--jobs <n>", "scenarios that are checked at once", countingNumber, 1)
    .option("--json", "print an array")
    .addHelpText(
      "after",
      examples("proctor scenario check suite/my-task", "proctor scenario check library --jobs 2"),
    )
    .action(check);
}

async function check(references: string[], options: StoreOption & { jobs: number; json?: boolean }) {
  const scenarios = loadScenarios(references);
  const { checkScenario } = await import("../../../scenarios/check.js");
  const [store, signal] = [openStore(options.store), interruptSignal()];
  const checked = await pLimit(options.jobs).map(scenarios, async (scenario) => {
    const proofs = signal.aborted ? [] : await checkScenario(scenario, store, { signal });
    if (!options.json && !signal.aborted)
      console.log([scenario.name, ...proofs.flatMap(proofLines)].join("\n"));
    return { scenario: scenario.name, ok: proofs.every(({ problems }) => problems.length === 0), proofs };
  });
  if (signal.aborted) return;
  if (options.json) printJson(checked);
  if (checked.some(({ ok }) => !ok)) process.exitCode = 1;
}

function proofLines({ of, problems, skipped, run }: Proof): string[] {
  const mark = skipped ? "skipped" : problems.length > 0 ? "FAILED" : "ok";
  const remark = skipped ?? (run && `run ${run}`);
  return [
    `  ${mark.padEnd(8)}${CLAIMS[of]}${remark ? ` (${remark})` : ""}`,
    ...problems.map((problem) => printable(problem).replace(/^/gm, " ".repeat(12))),
  ];
}
