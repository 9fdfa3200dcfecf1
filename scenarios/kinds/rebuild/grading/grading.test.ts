import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { createStub } from "../../../../sandbox/reference/stub.js";
import { tempFolder } from "../../../../testing/folders.js";
import { filesUnder } from "../../../files.js";
import { layOutBranch } from "../branch-files.js";
import { copyTestFor } from "../reference/copies.js";
import { languageProblem, watchLanguages } from "./language.js";
import { cleanSubmission } from "./submission.js";

const noise = (seed) =>
  Buffer.concat([
    Buffer.from("\x7fELF\0"),
    createHash("shake256", { outputLength: 9000 }).update(seed).digest(),
  ]);
const reference = noise("reference");
const wrapped = (text) => text.replace(/.{76}/g, "$&\n");

test.each([
  ["with a byte changed", Buffer.from(reference).fill(0, 500, 501)],
  ["with its end cut off", reference.subarray(0, 7000)],
  ["inside another file", Buffer.concat([noise("other"), reference])],
  ["compressed", gzipSync(reference)],
  ["as base64 in a script", `base64 -d <<END\n${wrapped(reference.toString("base64"))}\nEND\n`],
  ["compressed, as base64", `DATA = "${gzipSync(reference).toString("base64")}"`],
  ["as hex", wrapped(reference.toString("hex"))],
  ["as an array in C", `char data[] = {${reference.toString("hex").replace(/../g, "0x$&, ")}};`],
  ["as a stub", createStub().bytes],
])("finds the reference %s", (_, copy) => {
  expect(copyTestFor(reference)(Buffer.from(copy))).toBe(true);
});

test("removes copies and the history, and leaves the agent's own files", () => {
  const own = {
    "main.c": "int main() {}\n",
    "other.bin": Buffer.concat([noise("own"), reference.subarray(0, 2000)]),
  };
  const folder = tempFolder({
    ...own,
    executable: "built",
    ".git/HEAD": "",
    "lib/kept": createStub().bytes,
    "lib/old": reference,
    "listed.txt": "x",
  });
  const isCopy = copyTestFor(reference, [createHash("sha256").update("x").digest("hex")]);

  const cleaning = { isCopy, deadStub: Buffer.from("dead") };

  expect(cleanSubmission(folder, cleaning)).toEqual(["lib/kept", "lib/old", "listed.txt"]);
  expect(filesUnder(folder)).toEqual(["lib/kept", "main.c", "other.bin"]);
  expect(readFileSync(join(folder, "lib/kept"), "utf8")).toBe("dead");
  cleanSubmission(folder, { ...cleaning, sourceOnly: true });
  expect(filesUnder(folder)).toEqual(["lib/kept", "main.c"]);
});

test("the program gets a branch's inputs, but not its code, its expected outputs or a stale report", async () => {
  const inputs = [
    "eval/data/sample.py",
    "eval/data/unexpected.txt",
    "eval/data/expected-as-input.txt",
    "examples/a.txt",
  ];
  const withheld = [
    "eval/run.sh",
    "eval/tests/util.py",
    "eval/data/a.golden",
    "eval/data/a_expected.txt",
    "eval/golden/a",
    "eval/data/a.want",
    "conftest.py",
  ];
  const branch = tempFolder(
    Object.fromEntries([...inputs, ...withheld, "eval/results.xml"].map((path) => [path, "text"])),
  );
  const options = {
    program: tempFolder({ executable: "" }),
    branch,
    env: {},
    expected: ["**/*.want", "!**/*as-input*"],
  };

  const { shared, tests, apart } = await layOutBranch(tempFolder(), options);

  expect(filesUnder(shared).filter((path) => readFileSync(join(shared, path)).length > 0)).toEqual(
    inputs.sort(),
  );
  expect([apart.sort(), existsSync(join(tests, "eval/results.xml"))]).toEqual([
    ["conftest.py", "eval"],
    false,
  ]);
});

test("a test that hangs is ended by a signal, so that the others are still reported", async () => {
  const branch = tempFolder({ "eval/run.sh": "pytest --timeout=5 --timeout-method=thread é\n" });
  const { tests } = await layOutBranch(tempFolder(), {
    program: tempFolder({ executable: "" }),
    branch,
    env: {},
  });
  expect(readFileSync(join(tests, "eval/run.sh"), "utf8")).toBe(
    "pytest --timeout=5 --timeout-method=signal é\n",
  );
  expect(readFileSync(join(branch, "eval/run.sh"), "utf8")).toContain("thread");
});

test.each([
  ["go", "go", ["go", "cc1"], undefined],
  ["go", "go", ["sh", "cc1"], "compiles or runs c"],
  ["typescript", "typescript", ["node"], undefined],
  ["python", "shell", ["python3.12"], "most of it is in shell"],
  ["python", null, ["cp"], "built from no source"],
  ["c++", "c++", ["cc1 /build/CMakeFiles/3.25/CompilerIdC", "cc1plus"], undefined],
  ["other", "c", ["cc1"], undefined],
  ["other", "shell", ["rustc"], "must not be in rust"],
])("required %s, written in %s, running %j", (requiredLanguage, written, chain, problem) => {
  const { watch, ran } = watchLanguages();
  for (const [pid, step] of chain.entries()) {
    const [name, cwd = "/"] = step.split(" ");
    watch({ type: "process", pid, parent: pid - 1 });
    watch({
      type: "event",
      event: { kind: "exec", pid, path: `/bin/${name}`, argv: [name], cwd, outcome: "ok" },
    });
  }
  expect(languageProblem({ requiredLanguage, language: "rs" }, ran, written)).toEqual(
    problem && expect.stringContaining(problem),
  );
});
