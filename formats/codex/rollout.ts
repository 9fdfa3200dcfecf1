import { type Fields, fields, string } from "../../util/json.js";
import type { Format } from "../format.js";
import { inTimeOrder } from "../messages/subagents.js";
import { textIn, timeOf } from "../messages/values.js";
import type { Log } from "../source/log.js";
import { readPart, siblingFinder } from "../source/siblings.js";
import { Transcript } from "../transcript.js";
import { createThread } from "./thread.js";

interface Rollout {
  meta: Fields;
  records: Fields[];
}

const WRAPPERS = /^(session_meta|response_item|turn_context|event_msg)$/;

/** The first line of the legacy layout, whose other lines are bare items. */
const isLegacyHeader = (record: Fields) =>
  "id" in record && "timestamp" in record && "instructions" in record;

/** From the first record of a sub-agent's rollout. */
export function parentThreadOf({ payload }: Fields): string | undefined {
  const spawn = fields(fields(fields(fields(payload).source).subagent).thread_spawn);
  return string(spawn.parent_thread_id ?? fields(payload).parent_thread_id);
}

const childrenOfThread = siblingFinder(/^rollout-.*\.jsonl(\.gz|\.zst)?$/, parentThreadOf);

export const codexRollout: Format = {
  name: "codex",
  recognises: (record) =>
    (WRAPPERS.test(String(record.type)) && "payload" in record) ||
    isLegacyHeader(record) ||
    record.record_type === "state",
  async *read(records, log) {
    for await (const rollout of rolloutsIn(records)) yield await transcriptOf(rollout, log);
  },
};

async function* rolloutsIn(records: AsyncIterable<Fields>): AsyncGenerator<Rollout> {
  let rollout: Rollout = { meta: {}, records: [] };
  for await (const record of records) {
    const meta =
      record.type === "session_meta" ? fields(record.payload) : isLegacyHeader(record) ? record : undefined;
    if (!meta) rollout.records.push(record);
    else if (!rollout.meta.id) rollout.meta = meta;
    // A fork repeats its parent's header right after its own. A different id later on starts a concatenated
    // log.
    else if (
      rollout.records.length > 0 &&
      meta.id !== rollout.meta.id &&
      /^[\da-f-]{36}$/.test(String(meta.id))
    ) {
      yield rollout;
      rollout = { meta, records: [] };
    }
  }
  yield rollout;
}

async function transcriptOf(main: Rollout, log: Log): Promise<Transcript> {
  const { meta } = main;
  const transcript = new Transcript({
    agent: "codex",
    key: string(meta.id),
    conversationId: string(meta.session_id ?? meta.id),
    agentVersion: string(meta.cli_version),
    workspace: string(meta.cwd),
    baseCommit: string(fields(meta.git).commit_hash),
  });
  transcript.tell("system", textIn(meta.base_instructions), { time: timeOf(meta.timestamp) });

  const rollouts = new Map([[meta.id, main]]);
  for (const parent of rollouts.values()) {
    for (const part of await childrenOfThread(log, String(parent.meta.id))) {
      for (const child of await readPart(part, rolloutsIn, { log, transcript })) {
        if (!rollouts.has(child.meta.id)) rollouts.set(child.meta.id, withoutHistory(child, parent));
      }
    }
  }
  const ordered = inTimeOrder(
    [...rollouts.values()].map((rollout) => rollout.records.map((record) => ({ rollout, record }))),
    ({ record }) => timeOf(record.timestamp),
  );
  const threads = new Map([[main, createThread(transcript)]]);
  for (const { rollout, record } of ordered) {
    const add =
      threads.get(rollout) ?? createThread(transcript, String(rollout.meta.id), spawningCall(transcript));
    threads.set(rollout, add);
    add(record);
  }
  return transcript;
}

/** A forked sub-agent's file starts with a copy of its parent's conversation. */
function withoutHistory(child: Rollout, parent: Rollout): Rollout {
  const itemOf = ({ type, payload }: Fields) =>
    type === "response_item" ? JSON.stringify(payload) : undefined;
  const inherited = new Set(parent.records.map(itemOf).filter(Boolean));
  return { ...child, records: child.records.filter((record) => !inherited.has(itemOf(record))) };
}

function spawningCall({ calls, turns }: Transcript): string | undefined {
  const taken = new Set(turns.map(({ parentCall }) => parentCall));
  return calls.findLast(({ id, name }) => name.endsWith("spawn_agent") && !taken.has(id))?.id;
}
