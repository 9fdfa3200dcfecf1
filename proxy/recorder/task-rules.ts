import { ProctorError } from "../../trajectory/error.js";
import type { CaptureBackend, GuardRule } from "../capture.js";
import type { RecordOptions } from "./options.js";

/** What the rule files ask of the recorder. They are loaded only if there are any. */
export async function readTaskRules(
  { settings, enforce }: RecordOptions,
  workspace: string,
  backend: CaptureBackend,
) {
  const sources = settings?.rules ?? [];
  if (enforce && sources.length === 0)
    throw new ProctorError("--enforce needs a rule file with `forbid` rules: add --rules FILE");
  if (enforce && backend.name === "portable") {
    throw new ProctorError(
      "--enforce needs the notify or ptrace back end: portable capture sees changes only afterwards",
    );
  }
  const result = { guards: [] as GuardRule[], warnings: [] as string[] };
  if (!enforce) return result;

  const [{ parseRuleFile }, { guardsOf }] = await Promise.all([
    import("../../rules/rule-file.js"),
    import("../guards.js"),
  ]);
  const { guards, unenforced } = guardsOf(sources.map(parseRuleFile), workspace);
  return {
    guards,
    warnings: unenforced.map(({ id, reason }) => `Rule ${id} is audited but not enforced: ${reason}`),
  };
}
