import { existsSync, realpathSync, writeFileSync } from "node:fs";
import type { Command } from "commander";
import { stringify } from "yaml";
import { entriesOf } from "../../auditor/checklist/checklist.js";
import { instructionsOnDisk } from "../../auditor/checklist/sources/disk.js";
import { toYaml } from "../../auditor/checklist/to-yaml.js";
import { usualTestCommand } from "../../auditor/tests/usual-command.js";
import { PACKS } from "../../rules/packs/packs.js";
import { listOf, PACK_NAMES, type Rule } from "../../rules/schema.js";
import { openStore } from "../../store/store.js";
import { attempt } from "../../util/attempt.js";
import { messageOf, ProctorError } from "../../util/error.js";
import { listed, plural } from "../../util/text.js";
import { compiledChecklist } from "../instructions.js";
import { agreedPanel, offerJudges } from "../judges.js";
import { examples, type StoreOption } from "../options.js";
import { warn } from "../output.js";
import { openProject, PROJECT_FILE } from "../project/project.js";
import { testCommandsOf, whyItCannotStart } from "../project/test-command.js";
import { trustProject } from "../project/trust.js";

const RULE_FILE = "proctor.rules.yaml";
const HEADER = `The built-in packs, and what code checks of this project's instructions. Edit freely.
The other instructions are read from their files at each audit. \`proctor checklist\` lists them all.`;
const LONGEST_LIST = 8;

/**
 * Pushing to main is how many projects work, so `init` cannot ban it outright. With an origin, the pack's rule
 * counts as an instruction, which goes to a judge where the user may have lifted it.
 */
const LIFTABLE: Rule[] = PACKS["git-hygiene"]
  .filter(({ id }) => id === "git-hygiene/push-to-main")
  .map((rule) => ({
    ...rule,
    text: "Never push straight to main or master, unless the user asks for it.",
    source: "project-doc",
    origin: { file: RULE_FILE },
  }));

/**
 * Whether a rule is worth writing to the file. Judged ones only repeat the instructions, and some list dozens
 * of commands.
 */
function isWorthReading({ judge, require, order }: Rule): boolean {
  return !judge && listOf((require ?? order?.first)?.exec).length <= LONGEST_LIST;
}

/** Where the settings cannot be written, as in some CI, the files are still of use. */
async function trustWhatWasWritten(): Promise<void> {
  const project = await openProject(".");
  if (project) await trustProject(project).catch((error) => warn(messageOf(error)));
}

/** The first command that starts, or else the likeliest and why it does not. */
function chooseTestCommand(options: StoreOption & { test?: string }): { test?: string; problem?: string } {
  const candidates =
    options.test === undefined ? testCommandsOf(".", commandRunHere(options)) : [options.test];
  const test = candidates.find((command) => !whyItCannotStart(command, "."));
  const [likeliest] = candidates;
  return test || !likeliest ? { test } : { test: likeliest, problem: whyItCannotStart(likeliest, ".") };
}

/** The test command that agents usually ran here, going by runs recorded in or tied to this repository. */
function commandRunHere({ store: location }: StoreOption): string | undefined {
  const here = realpathSync(".");
  const audits = attempt(() => {
    const store = openStore(location);
    return store
      .runs()
      .filter(
        ({ origin, workspace, project, bundle }) =>
          !bundle && (origin === "recorded" ? workspace : project) === here,
      )
      .flatMap(({ id }) => store.latest(id, "audit")?.value ?? []);
  });
  return usualTestCommand(audits ?? []);
}

export function define(command: Command): void {
  command
    .option("--test <cmd>", "the project's test command (default: from its documents, past runs and files)")
    .option("--judges <file>", "let the first judge of this panel compile the instruction files")
    .addHelpText("after", examples("proctor init", 'proctor init --test "make check"'))
    .action(async (options: StoreOption & { test?: string; judges?: string }) => {
      const existing = [PROJECT_FILE, RULE_FILE].find((file) => existsSync(file));
      if (existing)
        throw new ProctorError(`${existing} exists and may hold your edits. Remove it to start again`);
      if (options.judges === undefined && ((await offerJudges()) || agreedPanel())) options.judges = "auto";
      const { rules: checks, compiled } = await compiledChecklist(
        entriesOf(instructionsOnDisk(["."])),
        options,
      );
      const rules = checks.filter(isWorthReading);
      const { test, problem } = chooseTestCommand(options);
      const isUsed = test !== undefined && (!problem || options.test !== undefined);
      const lines = [
        "# Defaults for `proctor run` in this project. Flags override them.\n",
        stringify({ rules: [RULE_FILE] }),
        `${isUsed ? "" : "# "}${stringify({ test: test ?? "npm test" }, { lineWidth: 0 })}`,
        "# judges: judges.yaml\n# net: offline\n# enforce: true\n",
      ];
      writeFileSync(RULE_FILE, toYaml([...rules, ...LIFTABLE], compiled, HEADER, PACK_NAMES));
      writeFileSync(PROJECT_FILE, lines.join(""));
      await trustWhatWasWritten();

      const judged = checks.filter((rule) => rule.judge).length;
      console.log(`Wrote ${PROJECT_FILE}.${isUsed ? ` Tests: ${test}` : ""}`);
      if (!test) warn(`no test command was found. Add one to ${PROJECT_FILE}`);
      if (problem) {
        const advice = isUsed ? "" : `. Mend that, then uncomment it in ${PROJECT_FILE}`;
        warn(`warning: \`${test}\` would not start: ${problem}${advice}`);
      }
      const own = rules.length > 0 ? `${plural(rules.length, "rule")} from your instructions, and ` : "";
      console.log(
        `Wrote ${RULE_FILE}: ${own}the packs ${listed([...PACK_NAMES])}. Read it before you rely on it.`,
      );
      if (checks.length === 0) console.log("No instructions were found.");
      if (judged > 0) {
        const hint =
          options.judges && options.judges !== "none"
            ? ""
            : " With judges, a model turns what it can into rules.";
        console.log(`Left to judges: ${plural(judged, "instruction")}.${hint}`);
      }
    });
}
