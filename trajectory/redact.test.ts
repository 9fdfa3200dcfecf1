import fc from "fast-check";
import { expect, test } from "vitest";
import { createStreamRedactor } from "../proxy/terminal/redact-stream.js";
import { createRedactor, secretsIn } from "./redact.js";

// Built from parts, so that no scanner takes this file for a leak.
const BODY = "Ab3dEf6hIj9lMn2pQr5tUv8xYz1bCd4fGh7j";
const PEM = [
  "-----BEGIN RSA PRIVATE",
  "KEY-----\r\nMIIEow1\r\nIBAAKC2\r\n-----END RSA PRIVATE",
  "KEY-----",
].join(" ");

test.each([
  [`key=${"sk-ant"}-api03-${BODY} next`, "key=[REDACTED] next"],
  [`"\\n${"ghp"}_${BODY}"`, '"\\n[REDACTED]"'],
  [`\x1b[32m${"AKIA"}ABCDEFGHIJKLMNOP\x1b[0m`, "\x1b[32m[REDACTED]\x1b[0m"],
  [`curl -H 'Authorization: Bearer ${BODY}' x`, "curl -H 'Authorization: Bearer [REDACTED]' x"],
  ["git clone https://user:hunter-two@git.test/a", "git clone https://user:[REDACTED]@git.test/a"],
  [`DB_PASSWORD="${BODY}"`, 'DB_PASSWORD="[REDACTED]"'],
  [`tool --api-key ${BODY}`, "tool --api-key [REDACTED]"],
  [`a\n${PEM}\nb`, "a\n[REDACTED]\nb"],
])("redacts %j", (text, expected) => {
  expect(createRedactor().text(text)).toBe(expected);
});

test.each([
  "token = self.next_token",
  "secret: hidden/answers-2024.txt",
  "grep secret notes2024",
  "password = sha256sum(value)",
  "task-runner-with-a-very-long-name-2",
  "pip install sk-learn-extra-long-package-name",
  "commit 3f9c1a7e5b2d4c6f8a0e1b3d5f7a9c2e4b6d8f01",
  "http://localhost:8080/a@b",
])("leaves %j alone", (text) => {
  expect(createRedactor().text(text)).toBe(text);
});

test("learns the environment's secrets, but not its paths and plain words", () => {
  const redactor = createRedactor(
    secretsIn({
      MY_TOKEN: "plain-made-up",
      SSH_KEY: "/keys/id",
      DB_PASSWORD: "postgres",
      EDITOR: "some-editor",
    }),
  );
  expect(
    redactor.value({
      argv: ["plain-made-up", "/keys/id", "postgres", "some-editor"],
      apiKey: BODY,
      count: 1,
    }),
  ).toEqual({
    argv: ["[REDACTED]", "/keys/id", "postgres", "some-editor"],
    apiKey: "[REDACTED]",
    count: 1,
  });
});

test("a stream is redacted as the whole text is, wherever it is cut", () => {
  const text = `one\r\nkey ${"ghp"}_${BODY}\r\nplain-made-up\r\n${PEM}\r\nBearer ${BODY}\r\nprompt> plain-made-up`;
  const redactor = createRedactor(["plain-made-up"]);
  const property = fc.property(fc.array(fc.nat(text.length), { maxLength: 60 }), (cuts) => {
    const stream = createStreamRedactor(redactor);
    const bounds = [0, ...cuts.sort((a, b) => a - b), text.length];
    const chunks = bounds
      .slice(1)
      .map((end, time) => ({ time, code: "o", data: text.slice(bounds[time], end) }));
    const released = [...chunks.flatMap((chunk) => stream.push([chunk])), ...stream.end()];
    expect(released.map(({ data }) => data).join("")).toBe(redactor.text(text));
    expect(released.map(({ time }) => time)).toEqual(chunks.map(({ time }) => time));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
