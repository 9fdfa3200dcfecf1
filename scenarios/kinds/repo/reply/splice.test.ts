import { expect, test } from "vitest";
import { fenced, repoTask } from "../../../../testing/repo-tasks.js";
import { spliceReply } from "./splice.js";

const TWINS = `import os


class Cat:
    @property
    def sound(self):
        return "?"


class Dog:
    def sound(self):
        return "?"
`;
const answer = (sound: string) => `def sound(self):\n    return "${sound}"`;
const spliced = async (functions, reply: string, source = TWINS) =>
  spliceReply(await repoTask({ "m.py": source }, functions), reply);

test("a function is replaced by position, and the same text elsewhere is left alone", async () => {
  const { files } = await spliced(["Dog.sound"], fenced(answer("woof")));
  expect(files.get("m.py")).toBe(TWINS.replace(/"\?"\n$/, '"woof"\n'));
});

test.each([
  ["no fence", answer("meow")],
  ["an indented method", fenced(answer("meow").replace(/^/gm, "    "))],
  ["its class and decorator", fenced(`class Cat:\n    @property\n${answer("meow").replace(/^/gm, "    ")}`)],
  ["Windows line ends", fenced(answer("meow")).replaceAll("\n", "\r\n")],
  ["a draft first", fenced(answer("moo"), answer("meow"))],
  ["thinking", `<think>${fenced(answer("moo"))}</think>\n${answer("meow")}`],
  ["the stub quoted last", fenced(answer("meow"), "def sound(self):\n    <complete code here>")],
  [
    "an example and a rewrite of something else",
    fenced(`${answer("meow")}\n\nclass Dog: pass\nx = Cat().sound\nprint(x)`),
  ],
])("a reply with %s", async (_, reply) => {
  expect((await spliced(["Cat.sound"], reply)).files.get("m.py")).toBe(TWINS.replace("?", "meow"));
});

test.each([
  ["their numbers", fenced(`# function 2\n${answer("woof")}`, `# function 1\n${answer("meow")}`), [1, 0]],
  [
    "their classes",
    fenced(`class Dog:\n  def sound(self): return "woof"\nclass Cat:\n  def sound(self): return "meow"`),
    [1, 0],
  ],
  ["their order", fenced(answer("meow"), answer("woof")), [0, 1]],
])("functions of one name are told apart by %s", async (_, reply, order) => {
  const { files, positions } = await spliced(["Cat.sound", "Dog.sound"], reply);
  expect(files.get("m.py")).toMatch(/class Cat.*"meow".*class Dog.*"woof"/s);
  expect(positions).toEqual(order);
});

test("a reply that lacks a function changes nothing", async () => {
  const { missing, files } = await spliced(
    ["Cat.sound", "Dog.sound"],
    fenced(`# function 1\n${answer("meow")}`),
  );
  expect([missing, files.size]).toEqual([["Dog.sound"], 0]);
  expect((await spliced(["Cat.sound"], "I cannot.")).missing).toEqual(["Cat.sound"]);
});

test("the imports and helpers that the function uses come with it", async () => {
  const reply = fenced(
    "import os, sys\nimport json\nfrom re import compile as rx\nWORD = rx('w')",
    "def sound(self):\n    return self._loud(os.sep)\n\ndef _loud(self, text):\n    return WORD.sub('W', text)",
  );
  expect((await spliced(["Dog.sound"], reply)).files.get("m.py").split('"?"\n\n\n')[1]).toBe(
    `from re import compile as rx

WORD = rx('w')

class Dog:
    def _loud(self, text):
        return WORD.sub('W', text)

    def sound(self):
        return self._loud(os.sep)
`,
  );
});

const REPORT = `import datetime
import urllib.request


class Report:
    def json(self):
        return "{}"

    def title(self):
        return "old"


class Table:
    def _pad(self):
        return "table"


def title():
    return "module"
`;
const titled = async (reply: string, target = { name: "Report.title" }) =>
  (await spliced([target], reply, REPORT)).files.get("m.py");

test.each([
  ["an import that shares its name with a method", "import json", "json.dumps(1)", /^import json$/m],
  ["a submodule", "import urllib.parse", "urllib.parse.quote('')", /^import urllib.parse$/m],
  ["a helper that another class also has", "def _pad(self): return 1", "self._pad()", /json.*_pad.*Table/s],
  ["a constant of its class", "class Report:\n    WIDTH = 3", "self.WIDTH", /WIDTH = 3\n\n {4}def title/],
  [
    "a class whose module the file imports",
    "from datetime import datetime, timedelta",
    "datetime.now() + timedelta(1)",
    /^from datetime import timedelta\n.*title\(self\):\n {8}from datetime import datetime\n/ms,
  ],
])("a function may use %s", async (_, support, value, expected) => {
  expect(await titled(fenced(support, `def title(self):\n    return ${value}`))).toMatch(expected);
});

test("an example's variables stay out, though the function has the same names", async () => {
  const code = "def title(self):\n    result = dict(width=self.size)\n    return result";
  const example = "result = Report().title()\nwidth = size = len(result)\nsize = width";
  expect(await titled(fenced(code, example))).not.toMatch(/^(result|width|size)/m);
});

test.each([
  [
    "the bug quoted after its fix",
    fenced('def title(self):\n    return "new"', 'def title(self):\n  return "bug"'),
  ],
  ["an outline after it", fenced('def title(self):\n    return "new"', "def title(self):\n    ...")],
  ["the whole file, with a namesake", fenced(REPORT.replace("old", "new"))],
])("a fix is found in a reply with %s", async (_, reply) => {
  const target = { name: "Report.title", stub: 'def title(self):\n    return "bug"' };
  expect(await titled(reply, target)).toBe(REPORT.replace("old", "new"));
});
