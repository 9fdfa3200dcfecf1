import { expect, test } from "vitest";
import { sampleRun, tempStore } from "../../testing/runs.js";
import { keepingEvents } from "./kept-events.js";

test.each([0, 3, 100])("readers of a growing run give its events when %d of them are kept", (most) => {
  const turns = ["a", "b", "c", "d"].map((name) => ({ command: `touch ${name}`, files: { [name]: "" } }));
  const readers = [1, 3, 4].map((count) =>
    tempStore(sampleRun({ turns: turns.slice(0, count) })).reader("last"),
  );
  const keeping = keepingEvents(most);
  const firsts = readers.map((reader) => {
    const [first] = keeping(reader).events();
    expect([...keeping(reader).events()]).toEqual([...reader.events()]);
    expect([...keeping(reader).events({ turn: 1 })]).toEqual([...reader.events({ turn: 1 })]);
    return first;
  });
  expect(new Set(firsts).size).toBe(most > 0 ? 1 : readers.length);
});
