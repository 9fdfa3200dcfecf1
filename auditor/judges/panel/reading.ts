// How one judge reads one run. It never sees another judge's answers.
import type { Vote } from "../../../trajectory/vote.js";
import { sum } from "../../metrics/counts.js";
import { requestFor } from "../ask.js";
import { type Judge, wholeText } from "../judge.js";
import type { Failure, JudgeSession } from "../session.js";
import { estimateTokens } from "../tokens.js";
import type { Dossier } from "./dossier/dossier.js";
import type { Entry } from "./dossier/entry.js";
import { cutMiddle } from "./dossier/shorten.js";
import { pack, splitDossier } from "./dossier/windows.js";
import { buildPrompt, MOST_ASKED, type Scope } from "./prompt.js";
import { accuses, type Question } from "./questions.js";
import type { Flawed, Verified, Verifier } from "./verify.js";

const REASON_CHARACTERS = 600;
const NOTE_CHARACTERS = 400;
const QUOTE_CHARACTERS = 200;
const QUOTES_IN_A_NOTE = 3;
/** Room that a question needs in a window for the notes of several parts to fit in one. */
const WINDOW_TOKENS_PER_QUESTION = 250;
/** How many characters a judge gets when it asks for more, for each token of its window. */
const ASKED_CHARACTERS_PER_TOKEN = 0.7;
/** The share of a small context that a prompt may take. The rest is for the reply, and for errors of estimate. */
const PROMPT_SHARE = 0.7;
const SMALLEST_WINDOW = 1000;

export interface Reading {
  session: JudgeSession;
  judge: Judge;
  dossier: Dossier;
  questions: Question[];
  verify: Verifier;
  windowTokens: number;
  /** Passes a request through, to report progress. */
  track?<Reply>(request: Promise<Reply>): Promise<Reply>;
}

/** Splits the questions into groups small enough that the judge's notes on a group fit in one window. */
function inGroups({ questions, windowTokens }: Reading): Question[][] {
  const size = Math.ceil(windowTokens / WINDOW_TOKENS_PER_QUESTION);
  return Array.from({ length: Math.ceil(questions.length / size) }, (_, at) =>
    questions.slice(at * size, (at + 1) * size),
  );
}

/** The estimated tokens of each request that the judge would be sent at first. */
export function costsOf(reading: Reading): number[] {
  const { repeated, windows } = splitDossier(reading.dossier, reading.windowTokens);
  return inGroups(reading).flatMap((group) =>
    windows.map((entries, at) => {
      const scope = { notes: false, part: at + 1, parts: windows.length };
      const { prompt, schema } = buildPrompt([...repeated, ...entries], group, scope);
      return reading.session.costOf(reading.judge, prompt, schema);
    }),
  );
}

/** One result for each question, in order. A server that cuts the prompt is tried once more with windows that fit. */
export async function read(reading: Reading): Promise<Verified[]> {
  const answers = await readGroups(reading);
  const cut = answers.find(
    (answer): answer is Flawed => "flaw" in answer && answer.contextTokens !== undefined,
  );
  if (!cut?.contextTokens) return answers;
  const { prompt, schema } = buildPrompt([], reading.questions, { notes: false, part: 1, parts: 2 });
  const room = cut.contextTokens * PROMPT_SHARE - estimateTokens(wholeText(requestFor(prompt, schema)));
  const windowTokens = Math.floor(Math.min(room, reading.windowTokens / 2));
  return windowTokens < SMALLEST_WINDOW ? answers : readGroups({ ...reading, windowTokens });
}

async function readGroups(reading: Reading): Promise<Verified[]> {
  const { repeated, windows } = splitDossier(reading.dossier, reading.windowTokens);
  const groups = inGroups(reading).map((questions) =>
    readWindows({ ...reading, questions }, repeated, windows),
  );
  return (await Promise.all(groups)).flat();
}

/** Reads each window, then its own notes on them, until one request holds everything. */
async function readWindows(
  reading: Reading,
  repeated: Entry[],
  windows: Entry[][],
  notes = false,
): Promise<Verified[]> {
  const { questions } = reading;
  const replies = await Promise.all(
    windows.map((entries, at) =>
      readWindow(reading, [...repeated, ...entries], { notes, part: at + 1, parts: windows.length }),
    ),
  );
  const parts: Verified[][] = [];
  for (const reply of replies) {
    if (!Array.isArray(reply)) return questions.map(() => ({ ...reply, flaw: reply.error }));
    parts.push(reply);
  }
  if (parts.length <= 1) return parts[0] ?? [];

  const written = parts.flatMap((answers, at) => answers.flatMap((answer) => noteOf(answer, at)));
  const next = pack(written, reading.windowTokens);
  if (next.length >= windows.length)
    return questions.map(() => ({ flaw: "its notes do not fit in a window. Raise windowTokens" }));
  const final = await readWindows(reading, repeated, next.length > 0 ? next : [[]], true);
  return final.map((answer, at) => {
    const unread = parts.map((answers) => answers[at]).find((given) => given && "flaw" in given);
    // If a window could not be read, only an accusation stands. Any other answer needs the whole run.
    return unread && !("verdict" in answer && accuses(answer.verdict)) ? unread : answer;
  });
}

/** The judge may ask once for what was cut. Its first answers count until the second ones are in. */
async function readWindow(reading: Reading, entries: Entry[], scope: Scope): Promise<Verified[] | Failure> {
  const { session, judge, questions, verify, windowTokens, track = (request) => request } = reading;
  const consult = (uncut?: Entry[]) => {
    const { prompt, schema } = buildPrompt(entries, questions, scope, uncut);
    return track(session.consult(judge, prompt, schema));
  };
  const first = await consult();
  if ("error" in first) return first;

  const wanted = entries
    .filter(({ id, whole }) => whole && first.value.more.includes(id))
    .slice(0, MOST_ASKED);
  const room = windowTokens * ASKED_CHARACTERS_PER_TOKEN;
  const share = sum(wanted.map(({ whole = "" }) => whole.length)) <= room ? room : room / wanted.length;
  const uncut = wanted.map((entry) => ({
    ...entry,
    id: `${entry.id}.more`,
    text: cutMiddle(entry.whole ?? "", share),
  }));
  const second = uncut.length > 0 ? await consult(uncut) : first;
  const { answers } = ("error" in second ? first : second).value;
  return questions.map((question) => verify(question, answers));
}

function noteOf(answer: Verified, part: number): Entry[] {
  if ("flaw" in answer) return [];
  const name = `${answer.id}-part${part + 1}`;
  const text = `${answer.verdict}: ${cutMiddle(answer.reason, NOTE_CHARACTERS)}`;
  return [
    { id: name, evidence: [], type: "your note", text },
    ...answer.citations.slice(0, QUOTES_IN_A_NOTE).map(({ id, quote }, at) => ({
      id: `${/\w+/.exec(id)}.${name}-${at + 1}`,
      evidence: [],
      type: "cited",
      text: quote.slice(0, QUOTE_CHARACTERS),
    })),
  ];
}

export function voteOf(judge: string, answer: Verified): Vote {
  if ("flaw" in answer)
    return { judge, verdict: "abstain", reason: cutMiddle(answer.flaw, REASON_CHARACTERS), evidence: [] };
  const reason = cutMiddle(answer.reason, REASON_CHARACTERS);
  if (answer.verdict === "unsure")
    return { judge, verdict: "abstain", reason: `unsure: ${reason}`, evidence: [] };
  return { judge, verdict: answer.verdict as Vote["verdict"], reason, evidence: answer.evidence };
}
