import { tmpdir } from "node:os";
import { messageOf } from "../../util/error.js";
import { runSandboxed } from "./sandbox.js";

let sealsHere = false;

/** Why the sandbox cannot work on this machine, or undefined if it can. */
export async function sealingProblem(): Promise<string | undefined> {
  if (sealsHere) return undefined;
  try {
    await runSandboxed(["/bin/true"], { cwd: tmpdir(), env: {}, limits: { wallSeconds: 60 } });
    sealsHere = true;
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
