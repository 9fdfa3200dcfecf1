// Hides this process's variables and arguments from the user's other processes, such as an agent.
import { closeSync, openSync, readFileSync, writeSync } from "node:fs";
import { isSecretVariable } from "../trajectory/redaction/sources.js";
import { attempt } from "../util/attempt.js";

/** Variables that are not blanked, since the C library and Node may still hold pointers to them. */
const READ_AT_START =
  /^(?:(?:LD|LC|GLIBC|MALLOC|NODE|UV|ICU|OPENSSL|SSL)_\w+|LANG|LOCPATH|TZ|PATH|HOME|TMPDIR)$/;
/** In /proc/PID/stat, counted from the field after the program's name. */
const ENVIRONMENT_START_FIELD = 47;

/**
 * Blanks the variables in /proc/PID/environ, and leaves `process.env` as it is. That file shows the memory where the
 * variables lay at the start, so deleting one does not change it. Without /proc, this does nothing.
 */
export function hideEnvironment(): void {
  attempt(() => {
    const stat = readFileSync("/proc/self/stat", "latin1");
    const address = Number(stat.slice(stat.lastIndexOf(")") + 2).split(" ")[ENVIRONMENT_START_FIELD]);
    const block = readFileSync("/proc/self/environ");
    if (!(address > 0 && Number.isSafeInteger(address))) return;
    for (const { 0: entry, 1: name = "", index } of block.toString("latin1").matchAll(/([^=\0]*)=[^\0]*/g)) {
      const value = process.env[name];
      if (value === undefined || (READ_AT_START.test(name) && !isSecretVariable(name))) continue;
      // Setting a variable moves it to the heap.
      process.env[name] = value;
      block.fill(0, index, index + entry.length);
    }
    const memory = openSync("/proc/self/mem", "r+");
    try {
      writeSync(memory, block, 0, block.length, address);
    } finally {
      closeSync(memory);
    }
  });
}

/** Takes the password of a URL off the command line that `ps` shows. */
export function hidePasswordOf(url: string): void {
  const masked = url.replace(/^([^:]*:\/\/)[^/]*@/, "$1").replace(/\?.*/, "");
  if (masked !== url) hideArguments([url], masked);
}

/** Replaces these texts on the command line that `ps` shows. */
export function hideArguments(texts: string[], shown = "..."): void {
  const line = ["proctor", ...process.argv.slice(2)].join(" ");
  // Setting the title overwrites the arguments that `ps` shows.
  process.title = texts.reduce((rest, text) => rest.replaceAll(text, () => shown), line);
}
