import { relative } from "node:path";
import { oneLine } from "../../../../util/text.js";
import { TESTS } from "./branch.js";
import { percentOf } from "./coverage/summary.js";
import { HARVESTED } from "./harvest.js";
import type { Review } from "./review.js";

const MOST_ITEMS = 40;
/**
 * The most characters for each listed item. The brief is one command argument, which Linux limits to 128 KiB.
 */
const ITEM_CHARACTERS = 500;

const TASK = `Write behaviour tests for the program ./executable, whose source is in this folder. They will grade other programs that imitate it, written in any language by someone who has only its documents and can run it.

Put pytest files in ${TESTS}/, named test_*.py. Only that folder is kept. Run them with \`sh eval/run.sh\`.

- The fixture \`run(*arguments, input="", env=None)\` starts the program in \`tmp_path\`, and returns its \`stdout\`, \`stderr\` and \`returncode\`. Make input files in \`tmp_path\`.
- Compare output, exit code and written files exactly. For long output, record ${TESTS}/golden/NAME.golden beforehand, and compare with the fixture \`golden("NAME.golden")\`.
- Give each test a docstring with "CATCHES:" and the wrong program that the test would catch.
- Test only what the documents or trying the program would reveal. Do not depend on the source, the network, the time, the user, absolute paths or the order of tests.
- A test is dropped if this program ever fails it, if it is slow, or if a trivially wrong program passes it.
- Reach as many lines of the source as you can, error paths too.`;

const HARVEST = `The project has tests of its own. Port each one that checks the program from outside to ${TESTS}/${HARVESTED}_*.py. Keep its inputs and expected results, and copy the files that it needs into ${TESTS}/. Skip tests of internal functions. In those files, name each file or folder that you have dealt with on a line of its own: "# Ported: PATH" or "# Skipped: PATH". These are left`;

/** What the agent is told: the task, the project's own tests, and what was found in the tests that it has written so far. */
export function briefFor(toHarvest: string[], last?: Review): string {
  const task = [TASK, ...section(HARVEST, toHarvest)].join("\n\n");
  if (!last) return task;
  const { tests, lint, coverage, problem, branch } = last;
  const dropped = tests.flatMap(({ name, reasons }) =>
    reasons.map(({ id, note }) => `${name}: ${id} (${note})`),
  );
  const place = (file: string, line: number | null) => `${relative(branch, file)}:${line ?? 1}`;
  const flagged = ["HIGH", "MED", "LOW"]
    .flatMap((severity) => lint.findings.filter((finding) => finding.severity === severity))
    .map(({ file, line, test, rule, message }) => `${place(file, line)} ${test}: ${rule}. ${message}`);
  return [
    task,
    `An earlier session left its tests in ${TESTS}/. Keep the good ones, and improve on them as follows.`,
    ...(problem ? [`The tests could not be used: ${problem}`] : []),
    ...section(
      "Repair these files",
      lint.errors.map(({ file, line, message }) => `${place(file, line)} ${message}`),
    ),
    ...section("Repair or remove these tests, which would be dropped", dropped),
    ...section("Rewrite these tests, which the linter flags", flagged),
    ...section(
      `The tests that are kept run ${coverage && percentOf(coverage)}% of the lines. Add tests that reach these`,
      coverage?.missed.map(({ file, ranges }) => `${file}: ${ranges.join(", ")}`) ?? [],
    ),
  ].join("\n\n");
}

function section(title: string, items: string[]): string[] {
  const shown = items.slice(0, MOST_ITEMS).map((item) => `- ${oneLine(item, ITEM_CHARACTERS)}`);
  const rest = items.length > MOST_ITEMS ? [`- and ${items.length - MOST_ITEMS} more`] : [];
  return items.length > 0 ? [[`${title}:`, ...shown, ...rest].join("\n")] : [];
}
