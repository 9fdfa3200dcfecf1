import type { Store } from "../../store/store.js";
import { ProctorError } from "../../util/error.js";
import { plural, printable } from "../../util/text.js";
import { sum } from "../metrics/counts.js";
import { createBatchWriter, readBatchAnswers } from "./batch.js";
import { parsePanelConfig } from "./config.js";
import { requireJudgesReady } from "./judges.js";
import { NO_JUDGES } from "./panels.js";
import { type JudgeSession, openSession, type Unsent } from "./session.js";

export interface JudgingFlags {
  estimate?: boolean;
  /** A folder for batch files. */
  batchOut?: string;
  /** Output files of batches. */
  batchIn?: string[];
  /** Missing API keys are no error, since the caller only counts requests and sends none. */
  keysOptional?: boolean;
}

/** The judges of one command, however many runs it audits. An estimate or a batch sends nothing. */
export function startJudging(store: Store, flags: JudgingFlags = {}, onProgress?: (message: string) => void) {
  const { estimate, batchOut, batchIn = [] } = flags;
  for (const file of batchIn) {
    const { answered, failed } = readBatchAnswers(file, store.cache);
    onProgress?.(`${file}: ${plural(answered, "answer")}, ${plural(failed, "failed request")}`);
  }
  const batch = batchOut === undefined ? undefined : createBatchWriter(batchOut);
  const previewOnly = Boolean(estimate || batch);
  const sends = !previewOnly && batchIn.length === 0;
  const sessions = new Map<string, JudgeSession>();
  const tokensOf = new Map<string, number>();

  function hold(unsent: Unsent): void {
    tokensOf.set(unsent.key, unsent.tokens);
    batch?.add(unsent);
  }

  function open(file: { path: string; text: string }): JudgeSession | undefined {
    if (file.path === NO_JUDGES.path) return undefined;
    const known = sessions.get(file.text);
    if (known) return known;
    const config = parsePanelConfig(file);
    if (sends && !flags.keysOptional) requireJudgesReady(config, file.path);
    const session = openSession(config, store.cache, { offline: sends ? undefined : hold });
    sessions.set(file.text, session);
    return session;
  }

  /** The requests that the cache could not answer. */
  function unsent() {
    if (previewOnly && sessions.size === 0)
      throw new ProctorError("There are no judges to ask. Give --judges");
    return {
      requests: tokensOf.size,
      tokens: sum([...tokensOf.values()]),
      files: [...(batch?.files.keys() ?? [])],
    };
  }

  function describeUnsent(): string {
    const { requests, tokens, files } = unsent();
    const lines = [
      `${plural(requests, "request")} not yet answered, about ${plural(tokens, "prompt token")}`,
    ];
    return [...lines, ...files.map((file) => `wrote ${printable(file)}`)].join("\n");
  }

  return { previewOnly, open, unsent, describeUnsent };
}
