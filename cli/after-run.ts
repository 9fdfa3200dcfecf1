import { auditRun } from "../auditor/audit.js";
import { NO_JUDGES } from "../auditor/judges/panels.js";
import { terminalReport, useColour } from "../auditor/reports/terminal.js";
import { openStore } from "../store/store.js";
import type { AuditSettings } from "../trajectory/run.js";
import { messageOf } from "../util/error.js";
import { agreedPanel, judgeInBackground, offerJudges, wrappedIn } from "./judges.js";
import { warn } from "./output.js";

/** Audits a run that has just ended. A failure here must not replace the agent's exit code. */
export async function reportOnRecording(
  location: string | undefined,
  run: string,
  settings?: AuditSettings,
  /** Someone is waiting for the prompt, so the judges work in the background. */
  interactive = false,
): Promise<void> {
  try {
    const store = openStore(location);
    const reader = store.reader(run);
    const wrapped = wrappedIn(reader.run);
    // Default judges are not used for a plain command, which has no model behind it.
    const mayUseDefault = reader.calls().length + reader.messages().length > 0;
    const judges = settings?.judges ?? (mayUseDefault ? agreedPanel(wrapped)?.file : undefined);
    const now = { ...settings, judges: interactive && judges ? NO_JUDGES : judges };
    const audit = await auditRun(store, run, { settings: now, inWorkspace: true, onProgress: warn });
    console.error(`\n${terminalReport(audit, reader, { colour: useColour(process.stderr) })}`);
    const isWanted = judges ? judges.path !== NO_JUDGES.path : mayUseDefault && (await offerJudges(wrapped));
    if (interactive && isWanted) judgeInBackground(store, run);
    store.close();
  } catch (error) {
    warn(
      `the run is recorded, but its audit failed: ${messageOf(error)}. Try again with \`proctor audit ${run}\``,
    );
  }
}
