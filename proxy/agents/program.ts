import { basename } from "node:path";

const LAUNCHERS = /^(node|bun|bunx|npx|pnpm|env|uv|uvx|pipx|python[\d.]*)$/;
const LAUNCHER_WORDS = /^(-.*|\w+=.*|run|exec|dlx|tool)$/;

/** Where the program is named in a command line, looking through launchers such as `npx` and `python -m`. */
export function programIndex(command: readonly string[]): number {
  return command.findIndex(
    (word, at) => !LAUNCHERS.test(basename(word)) && !(at > 0 && LAUNCHER_WORDS.test(word)),
  );
}

export function programOf(command: readonly string[]): string {
  return command[programIndex(command)] ?? command[0] ?? "";
}

/** The script of `sh -c SCRIPT`, for any shell and any other flags. */
export function shellScriptOf(argv: readonly string[]): string | undefined {
  if (!/^-?(ba|da|z|k|a|fi|proctor-)?sh(ell)?$/.test(basename(argv[0] ?? ""))) return undefined;
  const flag = argv.findIndex((word) => /^-[a-z]*c[a-z]*$/.test(word));
  return flag < 0 ? undefined : argv.slice(flag + 1).find((word) => !/^-[a-z-]*$/.test(word));
}
