import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { attempt } from "../../util/attempt.js";
import type { Containers, Invocation } from "../adapter.js";

/** The program that the agent is given in place of docker or podman. */
export const CONTAINER_SHIM = "proctor-container";

const BENCHMARK = /(^|[./])(swebench([-_]single)?|programbench)(\.yaml)?$/;
const ENVIRONMENT_CLASS = /(?:--environment-class[ =]|^[^#\n]*environment_class[:=] *)["']?([\w.]+)/gm;
const EXECUTABLE = /^[^#\n]*\bexecutable[:=] *["']?([^\s"']+)/gm;

/** The values of `-c`: files, names of mini's own files, and `key=value`. */
function configsIn(command: string[]): string[] {
  return command.flatMap((word, at) =>
    /^(-c|--config)$/.test(command[at - 1] ?? "") ? word : (/^--config=(.*)/s.exec(word)?.[1] ?? []),
  );
}

export function containersOf({ command, env, cwd }: Invocation & { cwd: string }): Containers | undefined {
  const configs = configsIn(command);
  const isProgramBench = command.some((word) => /(^|\.)programbench$/.test(word));
  // Any `-c` replaces the default config. ProgramBench's default sets `executable: docker`, which overrides
  // MSWEA_DOCKER_EXECUTABLE.
  const implied = isProgramBench && configs.length === 0 ? ["programbench.yaml"] : [];
  const texts = [...implied, ...configs].map(
    (spec) =>
      attempt(() => readFileSync(resolve(cwd, spec), "utf8")) ??
      (/^programbench(\.yaml)?$/.test(spec) ? "executable: docker" : spec),
  );
  const last = (pattern: RegExp, text: string) => [...text.matchAll(pattern)].at(-1)?.[1];
  const chosen = last(ENVIRONMENT_CLASS, [...texts, command.join(" ")].join("\n"));
  if (!(chosen ? /docker/i.test(chosen) : command.some((word) => BENCHMARK.test(word)))) return undefined;

  const configured = last(EXECUTABLE, texts.join("\n"));
  return {
    runtime: configured ?? env.MSWEA_DOCKER_EXECUTABLE ?? "docker",
    using(program, launch) {
      const more = configured ? [...implied, `environment.executable=${program}`] : [];
      return {
        command: [...launch.command, ...more.flatMap((spec) => ["-c", spec])],
        env: { ...launch.env, MSWEA_DOCKER_EXECUTABLE: program },
      };
    },
  };
}
