import { expect, test } from "vitest";
import { createTries } from "./feedback.js";

const [a, b] = ["a", "b"].map((summary) => ({ id: summary, summary }));

test("an agent that only explains itself may finish, and hears no more of it at later requests", () => {
  const toTell = createTries();
  expect([toTell([a], true), toTell([a], false), toTell([a], true)]).toEqual([[a], [], []]);
  expect(toTell([a, b], true)).toEqual([b]);
});

test("each request has two tries, and a problem that comes back is told again", () => {
  const toTell = createTries();
  const answers = [[a], [a], [a], [], [a]].map((problems) => toTell(problems, true));
  expect(answers).toEqual([[a], [a], [], [], [a]]);
});
