import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as tick } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { tempFolder } from "../../testing/folders.js";
import { answering, ask, completion, readPrompt, scriptedJudges } from "../../testing/judges.js";
import { sampleRun, tempStore } from "../../testing/runs.js";
import { auditRun } from "../audit.js";
import { parsePanelConfig } from "./config.js";
import { createJudges, requireJudgesReady } from "./judges.js";
import { startJudging } from "./judging.js";
import { BUILT_IN_PANELS } from "./panels.js";

const rules = [{ path: "rules.yaml", text: "rules: [{ id: polite, judge: Replies are polite. }]" }];
const passes = answering(() => ({}));
const newStore = () => tempStore(sampleRun({ turns: [{ reply: "Done." }] }));
const configOf = (text) => parsePanelConfig({ path: "judges.yaml", text });
const audit = (store, judges, options = {}) =>
  auditRun(store, "last", { settings: { rules, judges }, ...options });
const verdictOf = async (...args) => (await audit(...args)).checks[0].verdict;

describe("the judges file", () => {
  test.each([
    ["judges:\n  - model: m\n    copies: 0", /judges.yaml:3: .*copies/],
    ["judges:\n  - model: m\n    baseurl: x", /judges.yaml:3: .*baseUrl/],
    ["judges:\n  - model: m\n    baseUrl: localhost:8080", /judges.yaml:3: .*http/],
    ["judges:\n  - model: m\n    apiKeyEnv: sk-made-up", /judges.yaml:3: .*not the key itself/],
    ["judges:\n  - name: m", /judges.yaml:2: .*needs one of/],
    ["judges:\n  - command: cat\n    model: m", /judges.yaml:3: .*does not go with command/],
  ])("%j is refused with its line", (text, message) => {
    expect(() => configOf(text)).toThrow(message);
  });

  test("a missing key or program is named", () => {
    const config = configOf("judges: [{ model: m }, { preset: codex }, { command: [./judge] }]");
    expect(() => requireJudgesReady(config, "f", {})).toThrow(
      /OPENAI_API_KEY.*codex is not on.*absolute path/s,
    );
  });

  test("the built-in panel is three families of three", () => {
    const names = createJudges(configOf(BUILT_IN_PANELS["three-families"]), {}).map(({ name }) => name);
    expect(new Set(names).size).toBe(9);
    expect(new Set(names.map((name) => name.split("-")[0])).size).toBe(3);
  });
});

describe("an endpoint", () => {
  test("gets the key that the file names, and never OpenAI's by default", async () => {
    const { file, requests } = await scriptedJudges({ m: passes });
    const env = { OPENAI_API_KEY: "made-up-openai", OTHER: "made-up-other" };
    const prompt = "Hello";
    for (const each of [{}, { apiKeyEnv: "OTHER" }])
      await ask(createJudges(parsePanelConfig(file({}, each)), env)[0], prompt, z.object({}));
    expect(requests.map(({ headers }) => headers.authorization)).toEqual([
      "Bearer none",
      "Bearer made-up-other",
    ]);
  });

  test("that refuses structured output is asked more plainly from then on", async () => {
    const { file, requests } = await scriptedJudges({
      m: (asked, response) =>
        asked.body.response_format ? void response.writeHead(400).end() : passes(asked),
    });
    expect(await verdictOf(newStore(), file({ concurrency: 1 }, { copies: 2 }))).toBe("pass");
    const formats = requests.map(({ body }) => body.response_format?.type);
    expect(formats).toEqual(["json_schema", "json_object", undefined, undefined]);
    expect(JSON.stringify(requests[0].body.response_format)).not.toContain('"default"');
  });

  test("is left alone for as long as Retry-After says", async () => {
    const times = [];
    const { file } = await scriptedJudges({
      m: (asked, response) =>
        times.push(performance.now()) === 1
          ? void response.writeHead(429, { "retry-after": "1" }).end()
          : passes(asked),
    });
    expect(await verdictOf(newStore(), file({ retries: 1 }))).toBe("pass");
    expect(times[1] - times[0]).toBeGreaterThan(900);
  });
});

describe("a command", () => {
  const judgeBy = (command, timeoutSeconds = 100) =>
    createJudges(configOf(JSON.stringify({ judges: [{ command }], timeoutSeconds })))[0];

  test("reads the prompt in an empty folder and prints the reply", async () => {
    const judge = judgeBy(`read first; echo "{\\"saw\\": \\"$first\\", \\"files\\": \\"$(ls -A)\\"}"`);
    expect(await ask(judge, "hello", z.object({ saw: z.string(), files: z.string() }))).toEqual({
      saw: "hello",
      files: "",
    });
  });

  test("that fails or hangs says why", async () => {
    await expect(ask(judgeBy("echo sign in >&2; exit 3"), "", z.object({}))).rejects.toThrow(
      "exited with 3: sign in",
    );
    await expect(ask(judgeBy("sleep 100", 0.1), "", z.object({}))).rejects.toThrow("timed out");
  });

  test("that echoes the prompt casts no vote", async () => {
    expect(await verdictOf(newStore(), { path: "judges.yaml", text: "judges: [{ command: cat }]" })).toBe(
      "undecided",
    );
  });
});

describe("a session", () => {
  test("asks each copy once, and a resumed audit only what is missing", async () => {
    const { file, requests } = await scriptedJudges({
      m: (asked) => (requests.length === 3 ? "junk" : passes(asked)),
    });
    const store = newStore();
    for (const expected of [3, 4, 4]) {
      await audit(store, file({ concurrency: 1 }, { copies: 3 }));
      expect(requests).toHaveLength(expected);
    }
  });

  test("keeps to its limit on requests in flight", async () => {
    let [inFlight, most] = [0, 0];
    const { file, requests } = await scriptedJudges({
      async m(asked) {
        most = Math.max(most, ++inFlight);
        while (requests.length < 2) await tick();
        await new Promise((resolve) => setTimeout(resolve, 20));
        inFlight--;
        return passes(asked);
      },
    });
    await audit(newStore(), file({ concurrency: 2 }, { copies: 6 }));
    expect([most, requests.length]).toEqual([2, 6]);
  });

  test("an audit waits for the reply that another has asked for, and does not pay again", async () => {
    const slowly = (asked) => new Promise((resolve) => setTimeout(() => resolve(passes(asked)), 300));
    const { file, requests } = await scriptedJudges({ m: slowly });
    const store = newStore();
    const verdicts = await Promise.all([verdictOf(store, file()), verdictOf(store, file())]);
    expect([verdicts, requests.length]).toEqual([["pass", "pass"], 1]);
  });

  test("estimates without sending, announces the estimate, and stops at the budget", async () => {
    const { file, requests } = await scriptedJudges({ m: passes });
    const store = newStore();
    const judging = startJudging(store, { estimate: true });
    await audit(store, file({}, { copies: 3 }), { openJudges: judging.open });
    const { tokens } = judging.unsent();
    expect([judging.unsent().requests, requests.length]).toEqual([3, 0]);

    const progress = [];
    const onProgress = (line) => progress.push(line);
    const result = await audit(store, file({ budgetTokens: Math.round(tokens * 0.8) }, { copies: 3 }), {
      onProgress,
    });
    expect(progress[0]).toContain(`3 requests, about ${tokens.toLocaleString("en-US")} tokens`);
    expect(progress.at(-1)).toContain("3 of 3");
    expect([requests.length, result.checks[0].verdict]).toEqual([2, "pass"]);
    expect(result.notes.join()).toMatch(/No vote from m#3: the budget/);
  });

  test("sends no record when the budget, or the models that still exist, cannot make a majority", async () => {
    const { file, requests } = await scriptedJudges({ a: passes });
    const poor = await audit(newStore(), file({ budgetTokens: 2000 }, { copies: 3 }));
    expect(poor.notes.join()).toMatch(/no majority can be reached: the budget/);

    const [live] = JSON.parse(file().text).judges;
    const panelOf = (...models) => file({ judges: models.map((model) => ({ ...live, model })) });
    const retired = await audit(newStore(), panelOf("a", "old", "older"));
    expect(retired.notes.join()).toMatch(/No vote from a: not asked.*only 1 of 3 judges.*old, older: 404/);
    expect(requests).toEqual([]);
    expect(await verdictOf(newStore(), panelOf("a", "a", "old"))).toBe("pass");
  });

  test("writes a batch in Anthropic's form for Anthropic, and reads its results", async () => {
    const judges = {
      path: "j",
      text: "judges: [{ model: m, baseUrl: https://api.anthropic.com/v1, copies: 2 }]",
    };
    const [store, folder] = [newStore(), tempFolder()];
    await audit(store, judges, { openJudges: startJudging(store, { batchOut: folder }).open });
    const { requests } = JSON.parse(readFileSync(join(folder, "m.1.json"), "utf8"));
    expect(requests.map(({ params }) => Object.keys(params).join())).toEqual(
      Array(2).fill("max_tokens,model,system,messages"),
    );

    const results = requests.map(({ custom_id, params }) => {
      const content = [
        { type: "thinking", thinking: "" },
        { type: "text", text: JSON.stringify(passes(readPrompt(params.messages[0].content))) },
      ];
      return JSON.stringify({ custom_id, result: { type: "succeeded", message: { content } } });
    });
    const expired = JSON.stringify({ custom_id: "0".repeat(64), result: { type: "expired" } });
    const batchIn = [join(tempFolder({ out: [...results, expired].join("\n") }), "out")];
    expect(await verdictOf(store, judges, { openJudges: startJudging(store, { batchIn }).open })).toBe(
      "pass",
    );
    expect(() => startJudging(store, { batchIn: [join(folder, "m.1.json")] })).toThrow(
      /json:1: this is a request/,
    );
  });

  test("writes a batch for each model and reads the answers back", async () => {
    const { file, requests } = await scriptedJudges({ a: passes, "b/c": passes, d: passes });
    const [store, folder] = [newStore(), tempFolder()];
    await audit(store, file(), { openJudges: startJudging(store, { batchOut: folder }).open });
    expect(readdirSync(folder)).toEqual(["a.1.jsonl", "b_c.1.jsonl", "d.1.jsonl"]);

    const answers = readdirSync(folder).map((name, at) => {
      const { custom_id, url, body } = JSON.parse(readFileSync(join(folder, name), "utf8"));
      expect(url).toBe("/v1/chat/completions");
      const reply = completion(passes(readPrompt(body.messages[1].content)));
      return JSON.stringify({ custom_id, response: at < 2 ? { status_code: 200, body: reply } : null });
    });
    const batchIn = [join(tempFolder({ out: `\ufeff${answers.join("\r\n")}\r\n` }), "out")];
    const judging = startJudging(store, { batchIn });
    expect(await verdictOf(store, file(), { openJudges: judging.open })).toBe("pass");
    expect([judging.unsent().requests, requests.length]).toEqual([1, 0]);
    expect(() => startJudging(store, { batchIn: [join(folder, "a.1.jsonl")] })).toThrow(
      /jsonl:1: this is a request/,
    );
  });
});
