import { execFileSync } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { codeOf } from "../../trajectory/error.js";

/** The file that a shell would run for this name. */
export function findProgram(name: string, path = "/usr/bin:/bin", cwd = "."): string | undefined {
  const folders = name.includes("/") ? [""] : path.split(delimiter);
  return folders.map((folder) => resolve(cwd, folder, name)).find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Sends a signal, or with 0 only asks. False if there is no such process. */
export function sendSignal(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return pid > 0 && process.kill(pid, signal);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/** A process and its descendants, as far as `ps` can tell. */
export function processTree(root: number): number[] {
  const tree = new Set([root]);
  try {
    const table = execFileSync("ps", ["-A", "-o", "pid=", "-o", "ppid="], { encoding: "utf8" });
    const rows = [...table.matchAll(/(\d+)\s+(\d+)/g)];
    for (const parent of tree)
      for (const [, pid, ppid] of rows) if (Number(ppid) === parent) tree.add(Number(pid));
  } catch {
    // Without `ps`, only the root is known.
  }
  return [...tree];
}
