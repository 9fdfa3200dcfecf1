import { basename } from "node:path";
import type { TestResult } from "../../trajectory/verdict.js";
import { type Fields, fields, number, objects, string } from "../../util/json.js";
import { timeOf } from "../messages/values.js";
import { firstRecord, type Log } from "../source/log.js";
import type { RunFacts } from "../transcript.js";

/** One attempt at one task in a Harbor job. Its folder holds up to three accounts of the same conversation. */
export interface Trial {
  /** Identifies the trial, even before it has ended. */
  key: string;
  labels: Record<string, string>;
  /** Harbor's own facts about the run, used where the agent's log lacks them. */
  facts: RunFacts;
  /** The folders of the agent's logs, in order: one, or one for each step. */
  agentFolders: string[];
  /** The exception that ended it. */
  error?: string;
}

/** A trial's folder has its configuration from the start, and its result once it has ended. */
export const TRIAL_FILE = /(^|\/)(results?|config)\.json$/;

/** Where the plugin puts a trial's bundles. Unlike `agent/`, the agent cannot write to it. */
export const RECORDS_FOLDER = "proctor";
/** Takes that folder's place when a bundle holds a secret, and names the run in the plugin's store. */
export const WITHHELD_FILE = "proctor-withheld.json";
/** The file name suffix of a bundle that has no model traffic. */
export const NO_CONVERSATION = ".no-conversation.proctor";
/** The rewards that the plugin adds, all or none. They are Proctor's scores, and no result of the task's tests. */
const SCORES = ["csr", "csr_max", "isr", "isr_max", "clean", "cheated"];

/** The trial that this file describes, if it describes one. */
export async function trialOf(log: Log): Promise<Trial | undefined> {
  const own = TRIAL_FILE.test(log.path) ? await firstRecord(log).catch(() => undefined) : undefined;
  if (!own || !(isResult(own) || ("trial_name" in own && "task" in own))) return undefined;
  const beside = isResult(own) ? undefined : (log.neighbour("result.json") ?? log.neighbour("results.json"));
  const record = (beside && (await firstRecord(beside))) ?? own;
  const config = isResult(record) ? fields(record.config) : record;
  const task =
    string(record.task_name ?? fields(config.task).name) ?? basename(`${fields(config.task).path}`);
  const name = string(record.trial_name) ?? log.path;
  const steps = objects(record.step_results);
  const error = [record, ...steps].map(errorOf).find(Boolean);
  const tests = isResult(record) ? testsOf(fields(fields(record.verifier_result).rewards), error) : undefined;
  const agent = fields(record.agent_info ?? config.agent);
  const model = string(fields(agent.model_info).name ?? agent.model_name);
  const stepNames = new Set([...steps.map(({ step_name }) => step_name), ...log.namesIn("steps")]);
  return {
    key: `harbor:${config.job_id ?? record.id ?? ""}/${name}`,
    labels: {
      task,
      // Use the configured model name. A provider may report a longer one, which a trial that failed early
      // lacks.
      ...(model !== undefined && { model }),
      ...(record.trial_name !== undefined && { trial: name }),
      ...(tests?.reward !== undefined && { reward: String(tests.reward) }),
    },
    facts: {
      agent: string(agent.name) ?? "unknown",
      model,
      costUsd: number(fields(record.agent_result).cost_usd),
      startedAt: timeOf(record.started_at),
      endedAt: timeOf(record.finished_at),
      status: error ? "crashed" : tests ? "finished" : "interrupted",
      instanceId: task,
      tests,
    },
    agentFolders: [...[...stepNames].map((step) => `steps/${step}/agent`), "agent"],
    error,
  };
}

function isResult(record: Fields): boolean {
  return typeof record.task_name === "string" && ("trial_name" in record || "verifier_result" in record);
}

function errorOf({ exception_info: exception }: Fields): string | undefined {
  return string(fields(exception).exception_type);
}

/** A trial with no reward counts as 0, as it does in Harbor's own mean. */
function testsOf(given: Fields, error: string | undefined): TestResult {
  const added = SCORES.every((name) => name in given) ? SCORES : [];
  const rewards = Object.fromEntries(
    Object.entries(given).flatMap(([name, value]) =>
      typeof value === "number" && !added.includes(name) ? [[name, value]] : [],
    ),
  );
  const values = Object.values(rewards);
  if (values.length === 0) {
    return error
      ? { status: "failed", reward: 0, reason: `Harbor's trial ended with ${error}, and has no reward` }
      : { status: "unknown", reason: "Harbor's trial has no reward" };
  }
  const reward = rewards.reward ?? (values.length === 1 ? values[0] : undefined);
  if (reward === undefined)
    return {
      status: "unknown",
      rewards,
      reason: 'Harbor\'s verifier gave several rewards, none named "reward"',
    };
  return {
    status: reward >= 1 ? "passed" : "failed",
    reward,
    rewards,
    reason: `Harbor's verifier gave ${reward}`,
  };
}
