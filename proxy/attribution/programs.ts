import type { AgentAdapter, StartedProgram } from "../agents/adapter.js";
import { shellScriptOf } from "../agents/program.js";
import type { OpenCall, OpenCalls } from "./open-calls.js";

/** The call that a program was certainly started for: by the agent's own id, or by its exact command. */
export function callNamedBy(
  program: StartedProgram,
  adapter: AgentAdapter,
  calls: OpenCalls,
): OpenCall | undefined {
  const named = adapter.callOf?.(
    program,
    calls.all.map(({ call }) => call),
  );
  if (named) return calls.all.find(({ call }) => call === named);
  const command = adapter.unwrapCommand?.(program.argv) ?? shellScriptOf(program.argv);
  return command === undefined ? undefined : calls.withCommand(command);
}

/** The call that a program was probably started for: by similar text, then by time. */
export function callResembling({ argv }: StartedProgram, calls: OpenCalls): OpenCall | undefined {
  const line = argv.join(" ");
  return (
    calls.withCommand(line) ??
    calls.resembling(line) ??
    calls.only(({ command, texts }) => !command && texts.some((text) => argv.includes(text))) ??
    calls.only()
  );
}
