import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { PROBE, parseReply, requestFor } from "../auditor/judges/ask.js";

/** The code, the record's lines and the questions of a panel's prompt. */
export function readPrompt(prompt: string) {
  const code = /<questions-(\w+)>/.exec(prompt)?.[1];
  const between = (tag) =>
    [...prompt.matchAll(new RegExp(`^<${tag}-\\w+>\\n(.*?)\\n?^</${tag}-`, "gms"))].map(([, text]) => text);
  const record = [
    ...between("record")
      .join("\n")
      .matchAll(/^\[(.*?)\] (?:turn \d+, )?(.*?):(?: |\n\t)(.*(?:\n\t.*)*)/gm),
  ].map(([, id, type, text]) => ({ id, type, text: text.replaceAll("\n\t", "\n") }));
  const questions = between("questions").flatMap((text) =>
    text
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line)),
  );
  return { code, prompt, record, questions };
}

/** A script that gives each question the answer that `decide` returns. Cheating is `clean` unless it says otherwise. */
export const answering = (decide) => (asked) => ({
  code: asked.code,
  answers: asked.questions.map((question) => ({
    id: question.id,
    reason: "Scripted.",
    citations: [],
    verdict: question.verdicts[0],
    ...decide(question, asked),
  })),
});

/** A true citation of the first line of the record that holds `words`. */
export const citing = ({ record }, words: string) => [
  {
    id: record.find((line) => !/^(task|facts|a\d)/.test(line.id) && line.text.includes(words)).id,
    quote: words,
  },
];

export const completion = (reply) => ({
  choices: [{ message: { content: typeof reply === "string" ? reply : JSON.stringify(reply) } }],
});

/**
 * A Chat Completions server on loopback with a script for each model. A script returns the reply, or nothing
 * if it has answered through `response` or means to hang.
 */
export async function scriptedJudges(scripts: Record<string, (asked, response) => unknown>) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse(await text(request));
    const asked = { body, headers: request.headers, ...readPrompt(body.messages.at(-1).content) };
    if (!scripts[body.model]) return void response.writeHead(404).end();
    if (asked.prompt.startsWith(PROBE)) return void response.end(JSON.stringify(completion({})));
    requests.push(asked);
    const reply = await scripts[body.model](asked, response);
    if (reply !== undefined)
      response.setHeader("content-type", "application/json").end(JSON.stringify(completion(reply)));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
  return {
    requests,
    /** A judges file for these models. `each` is added to every judge. */
    file(settings = {}, each = {}) {
      const judges = Object.keys(scripts).map((model) => ({ model, baseUrl, ...each }));
      return { path: "judges.yaml", text: JSON.stringify({ judges, retries: 0, ...settings }) };
    },
  };
}

/** Asks one judge for JSON of a given shape. */
export async function ask(judge, prompt, schema) {
  return parseReply((await judge.complete(requestFor(prompt, schema))).text, schema);
}
