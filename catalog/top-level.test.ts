import { expect, test } from "vitest";
import type { Grammar } from "./syntax.js";
import { canonical, loadTrees } from "./syntax-tree.js";
import { topLevelParts } from "./top-level.js";

// Each ¦ is a cut.
test.each<[Grammar, string]>([
  [
    "go",
    "package a\n¦\n// A does it.\nfunc A() {\n\ts := `\n}\n\nfunc B() {\n`\n\nif s == '}' {}\n}\n¦\nvar b = 1\n",
  ],
  ["go", "func A() {\r\n}\r\n¦\r\nvar a = 1 /*\r\n\r\nfunc B() {\r\n*/\r\n"],
  ["go", "\treturn\n}\n\nfunc B() {\n"],
  ["python", 'def a():\n    s = """\n\nx\n"""\n\n# (\n    return s\n\n¦\n@b\ndef c(): pass\n'],
  ["python", "if a // b:\n    pass\n\nelse:\n    pass\n¦\nc()\n"],
  ["javascript", "const a = `\\`\n\nb`;\n¦\ntest('it\\'s {', () => {\n\nc();\n});\n"],
  ["ruby", "def a\nend\n\ndef b\nend\n"],
])("cuts %s between definitions: %j", (grammar, marked) => {
  expect(topLevelParts(grammar, marked.replaceAll("¦", ""))).toEqual(marked.split("¦"));
});

test("versions share the trees of their unchanged parts, and a wrong cut is not used", async () => {
  const parse = await loadTrees("javascript");
  const [before, after] = [parse("a(1);\n\nb(2);\n"), parse("a(1);\n\nb(3);\n")];
  expect(after[0]).toBe(before[0]);
  expect(canonical(...after)).toBe('a "1" b "3"');
  expect(parse("if (a)\n\nb();\n").map(({ children }) => children[0].type)).toEqual(["if_statement"]);
});
