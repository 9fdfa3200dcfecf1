import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, isAbsolute } from "node:path";
import { programOf } from "../../agents/program.js";
import { sha256 } from "../../trajectory/ids.js";
import { ProctorError } from "../../util/error.js";
import { relativeTo } from "../../util/paths.js";
import { isScripted, launcherNamed } from "../agents/list.js";
import type { Scenario } from "../format/schema.js";
import { digestOf } from "../format/shared.js";
import { type AgentSpec, type AttemptSpec, attemptSpecSchema } from "./attempt-spec.js";
import { checkGraderKeys, keysFor } from "./grader-keys.js";

const LARGEST_SCRIPT_BYTES = 16 << 20;

export interface PlanOptions
  extends Partial<Pick<AttemptSpec, "limits" | "settings" | "labels" | "capture" | "graderKeys">> {
  agent: AgentSpec;
  /** Attempts at each scenario. */
  repeat?: number;
}

/** Every scenario's first attempt, then every second one, so that a sweep that is cut short is still even. */
export function planAttempts(scenarios: Scenario[], options: PlanOptions): AttemptSpec[] {
  const {
    agent,
    repeat = 1,
    limits = {},
    settings = {},
    labels = {},
    capture,
    graderKeys: given = {},
  } = options;
  checkAgent(agent);
  checkGraderKeys(scenarios, given);
  for (const scenario of scenarios) checkOutside(scenario, agent);
  const known = new Map<string, [string, string][]>();
  const planned = scenarios.map((each) => ({
    scenario: { name: each.name, folder: each.folder, digest: digestOf(each.folder, known) },
    graderKeys: keysFor(each, given),
  }));
  const scripts = scriptDigests(agent);
  return Array.from({ length: repeat }, (_, at) => at + 1).flatMap((number) =>
    planned.map(({ scenario, graderKeys }) => {
      const own = { scenario: scenario.name, repeat: String(number), ...agentLabels(agent) };
      const work = {
        scenario,
        agent,
        repeat: number,
        limits,
        graderKeys,
        settings,
        capture,
        labels: { ...labels, ...graderKeys, ...own },
      };
      // Parsing puts the keys in one order.
      const spec = attemptSpecSchema.parse({ key: "", ...work });
      return { ...spec, key: keyOf(spec, scripts) };
    }),
  );
}

/** Hashes of a custom agent's scripts, so that editing the agent invalidates its old results. */
function scriptDigests({ name, command = [] }: AgentSpec): string[] {
  if (name !== "command") return [];
  return command.filter(isScript).map((path) => sha256(readFileSync(path)));
}

function isScript(word: string): boolean {
  if (!isAbsolute(word) || !existsSync(word)) return false;
  const stats = statSync(word);
  return stats.isFile() && stats.size <= LARGEST_SCRIPT_BYTES;
}

/** Judges are left out: `proctor audit` can add them to finished work. */
function keyOf(
  { scenario, agent, limits, settings, labels, capture = "auto", graderKeys }: AttemptSpec,
  scripts: string[],
): string {
  const rules = settings.rules?.flatMap((file) => [file, ...(file.imports ?? [])].map(({ text }) => text));
  const sortedLabels = Object.entries(labels).sort();
  const work = [scenario.digest, agent, limits, rules, sortedLabels, capture, scripts];
  return sha256(JSON.stringify(graderKeys ? [...work, graderKeys] : work)).slice(0, 24);
}

function agentLabels({ name, model, command = [] }: AgentSpec): Record<string, string> {
  if (isScripted(name)) return { agent: name, model: name };
  return { agent: name === "command" ? basename(programOf(command)) : name, ...(model && { model }) };
}

function checkAgent({ name, model, command }: AgentSpec): void {
  const { program } = launcherNamed(name);
  if ((command ?? program).length === 0) throw new ProctorError("Name the agent's command after `--`");
  if (isScripted(name) && (model ?? command))
    throw new ProctorError(`${name} plays the scenario's own script, so it takes no model or command`);
}

function checkOutside({ folder }: Scenario, { command = [] }: AgentSpec): void {
  const inside = command.find((word) => isAbsolute(word) && relativeTo(folder, word) !== undefined);
  if (inside)
    throw new ProctorError(`${inside} is in the scenario's folder, which no agent may read. Move it out`);
}
