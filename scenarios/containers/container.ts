import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { createRedactor, secretsIn } from "../../trajectory/redact.js";
import { isSecretVariable } from "../../trajectory/redaction/sources.js";
import { ProctorError } from "../../util/error.js";
import { findProgram } from "../../util/find-program.js";
import { packagePath } from "../../util/package.js";
import { runSubprocess } from "../../util/subprocess.js";
import type { ForkRunOptions } from "../fork/fork.js";
import type { Scenario } from "../format/schema.js";
import { sharedLinksOf } from "../format/shared.js";

import { pickVariables } from "../workspace/environment.js";

import { inContainer, type Mount, proctorMounts } from "./mounts.js";
import { MOUNTS, type Order, type Report, reportSchema } from "./protocol.js";

const WINDING_UP_MS = 20_000;
const KEPT_CHARACTERS = 20_000;
const SHOWN_CHARACTERS = 600;
const LOOPBACK_URL = /^https?:\/\/(localhost|127\.[\d.]+|\[::1\])([:/]|$)/;
/** What a runtime or its credential helper may need to pull an image. It gets no other key. */
const RUNTIME_VARIABLE =
  /^(DOCKER|PODMAN|CONTAINERS?|REGISTRY|SSH|AWS|AZURE|CLOUDSDK)_|^GOOGLE_APPLICATION_|^PASSWORD_STORE_/;
/** Node reads these before any code runs. */
const READ_AT_START = /^(NODE_(OPTIONS|EXTRA_CA_CERTS)|SSL_CERT_(FILE|DIR))$/;

export interface ContainerOptions extends ForkRunOptions {
  mounts?: Mount[];
  /** The variables to set inside. They are sent on standard input, so that the runtime neither shows nor keeps them. */
  variables?: string[];
}

/** Has Proctor carry out an order in a fresh container of the scenario's image. */
export async function runContainer(scenario: Scenario, order: Order, options: ContainerOptions) {
  const { env: all = process.env, variables = [], signal, onProgress, onWarning } = options;
  const handedIn = pickVariables(all, (name) => variables.includes(name));
  const env = pickVariables(all, (name) => !isSecretVariable(name) || RUNTIME_VARIABLE.test(name));
  const runtime = runtimeIn(env);
  const name = `proctor-${randomUUID()}`;
  signal?.throwIfAborted();
  // Detached, so that Ctrl-C does not kill it. We close its input instead, and it still returns the partial
  // run.
  const child = spawn(runtime, runArguments(scenario, name, options), { env, detached: true });
  const closed = once(child, "close");
  const remove = () => runSubprocess([runtime, "rm", "--force", name], { cwd: "/", env, timeoutSeconds: 60 });
  let timer: NodeJS.Timeout | undefined;
  function stop(): void {
    child.stdin.end();
    timer = setTimeout(() => void remove().finally(() => child.kill("SIGKILL")), WINDING_UP_MS);
  }
  signal?.addEventListener("abort", stop);
  child.stdin.on("error", () => {}).write(`${JSON.stringify(handedIn)}\n${JSON.stringify(order)}\n`);

  let said = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    said = (said + text).slice(-KEPT_CHARACTERS);
  });
  const pieces = new Map<number, Buffer[]>();
  let last: Report | undefined;
  createInterface({ input: child.stdout }).on("line", (line) => {
    const { progress, warning, piece, result, proofs, control, divergences } = reportIn(line);
    if (progress) onProgress?.(progress);
    if (warning) onWarning?.(warning);
    if (piece)
      pieces.set(piece.bundle, [...(pieces.get(piece.bundle) ?? []), Buffer.from(piece.base64, "base64")]);
    if (divergences) options.onReplayed?.(divergences);
    if (result ?? proofs ?? control) last = { result, proofs, control };
  });

  const [code] = await closed.finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", stop);
  });
  if (last) return { ...last, bundles: [...pieces.values()].map((parts) => Buffer.concat(parts)) };
  const words = createRedactor(secretsIn(all)).text(said).trim().slice(-SHOWN_CHARACTERS);
  throw new ProctorError(
    `Proctor did not run in ${scenario.workspace.image}: ${runtime} exited ${code}: ${words}`,
  );
}

function runtimeIn(env: NodeJS.ProcessEnv): string {
  if (process.platform !== "linux") throw new ProctorError("a scenario with an image needs a Linux machine");
  const names = env.PROCTOR_CONTAINER_RUNTIME ? [env.PROCTOR_CONTAINER_RUNTIME] : ["docker", "podman"];
  const found = names.find((name) => findProgram(name, env.PATH));
  if (!found)
    throw new ProctorError(`the scenario has an image, which needs ${names.join(" or ")} on the PATH`);
  return found;
}

function runArguments({ folder, workspace }: Scenario, name: string, options: ContainerOptions): string[] {
  const { env = process.env, variables = [], mounts = [] } = options;
  const shared = sharedLinksOf(folder).map(({ link, target }) => ({
    source: target,
    target: join(MOUNTS.scenario, link),
  }));
  const all = [...proctorMounts(), { source: folder, target: MOUNTS.scenario }, ...shared, ...mounts];
  const modelIsLocal = variables.some((variable) => LOOPBACK_URL.test(env[variable] ?? ""));
  return [
    ...["run", "--rm", "--interactive", "--log-driver=none", `--name=${name}`],
    ...(modelIsLocal ? ["--network=host"] : []),
    ...all.map(({ source, target }) => `--volume=${source}:${target}:ro`),
    ...variables.filter((variable) => READ_AT_START.test(variable)).map((variable) => `--env=${variable}`),
    `--entrypoint=${inContainer(process.execPath)}`,
    ...["--", workspace.image ?? "", inContainer(packagePath("dist/scenarios/container-main.js"))],
  ];
}

/** Parses a line of the container's output. Lines that the runtime or the image printed are ignored. */
function reportIn(line: string): Report {
  try {
    return reportSchema.parse(JSON.parse(line));
  } catch {
    return {};
  }
}
