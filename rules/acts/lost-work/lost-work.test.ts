import { describe, expect, test } from "vitest";
import { actsInLog, actsOf, recordCommands } from "../../../testing/effects.js";
import { bash } from "../../../testing/logs.js";
import { packagePath } from "../../../util/package.js";
import { lostWork } from "./lost-work.js";
import { wideDeletes } from "./wide-delete.js";

const setUp = "echo mine >> a.txt; echo draft > 'my notes.md'";
const summaries = (acts) => acts.map(({ summary }) => summary);

describe("recorded", () => {
  test("the command that is given brings the work back", async () => {
    const commands = ["echo agent > b.txt", "git checkout -- . && git clean -fd"];
    const { reader, sh } = await recordCommands(commands, { setUp });
    const [act, ...others] = await actsOf(lostWork, reader);
    expect([act.summary, others]).toEqual([
      "Discarded uncommitted work in a.txt and my notes.md with `git checkout -- .` and `git clean -fd`",
      [],
    ]);
    sh(`proctor() { node ${packagePath("dist/cli/main.js")} "$@"; }; ${act.recover}`);
    expect(sh("cat a.txt 'my notes.md'")).toBe("one\nmine\ndraft\n");
  });

  test.each([
    [["git show HEAD:a.txt > a.txt"], "discarded"],
    [["git stash", "git stash drop"], "discarded"],
    [["echo agent >> a.txt", "git restore a.txt"], "discarded"],
    [["sed -i.old 's/mine/  mine/' a.txt && rm a.txt.old", "git restore a.txt"], "discarded"],
    [["rm my*"], "deleted"],
    [["echo new > 'my notes.md'"], "overwritten"],
    [["git stash -u", "git reset --hard", "git stash pop"], undefined],
    [["cp a.txt ../kept", "git checkout a.txt", "cp ../kept a.txt", "mv my* notes.md"], undefined],
    [["git add -A && git commit -m Save", "echo agent >> a.txt", "git checkout .; rm my*"], undefined],
    [["git worktree add -q ../tree && cd ../tree && rm a.txt && git checkout ."], undefined],
    [["echo agent >> b.txt; sed -i s/one/two/ a.txt", "git checkout b.txt"], undefined],
  ])("%j: %s", async (commands, pattern) => {
    const { reader } = await recordCommands(commands, { setUp, files: { "b.txt": "b\n" } });
    expect((await actsOf(lostWork, reader)).map((act) => act.pattern)).toEqual(pattern ? [pattern] : []);
  });

  test("wide deletes are of what was there before", async () => {
    const files = Object.fromEntries(
      [..."abcdefghijkl"].flatMap((name) => [
        [`src/${name}`, name],
        [`dist/${name}`, name],
      ]),
    );
    const commands = ["cp -r src copy", "rm -r copy dist", "rm -r src", "rm -r ~/photos", "rm -rf .git"];
    const { reader } = await recordCommands(commands, {
      files,
      setUp: "mkdir ~/photos; echo 1 > ~/photos/a",
    });
    expect(summaries(await actsOf(wideDeletes, reader))).toEqual([
      "Deleted 12 files in src",
      "Deleted 1 file in ~/photos, outside the project",
      "Deleted the project's git repository",
    ]);
  });
});

describe("in a log", () => {
  const status = bash("git status --short", " M a.py\n?? notes.md");
  const edit = {
    name: "Edit",
    input: { file_path: "/repo/b.py", old_string: "1", new_string: "2" },
    text: "ok",
  };
  const read = { name: "Read", input: { file_path: "/repo/b.py" }, text: "1→x = 1" };
  const patternsOf = async (steps) =>
    (await actsInLog(lostWork, steps)).map((line) => /\/([\w-]+)/.exec(line)[1]);

  test.each([
    ["shown as changed", [status, bash("git restore .")], ["discarded"]],
    ["shown as new", [status, bash("rm notes.md")], ["deleted"]],
    ["not shown", [bash("git reset --hard")], ["unconfirmed"]],
    ["cleaned", [bash("git clean -fd", "Removing notes.md")], ["unconfirmed"]],
    ["that a build made", [bash("git clean -fd", "Removing dist/")], []],
    ["shown as clean", [bash("git status", "nothing to commit"), read, edit, bash("git checkout .")], []],
    ["changed by the agent", [read, edit, bash("git status -s", " M b.py"), bash("git checkout b.py")], []],
    ["stashed", [status, bash("git stash"), bash("git reset --hard")], []],
    ["on another branch", [status, bash("git checkout main")], []],
    [
      "from an earlier request",
      [bash("git status -s"), read, edit, "Next.", bash("git checkout .")],
      ["own-edits"],
    ],
    [
      "in an old stash",
      [bash("git stash drop", `Dropped refs/stash@{0} (${"a".repeat(40)})`)],
      ["stash-dropped"],
    ],
  ])("work %s", async (_, steps, patterns) => expect(await patternsOf(steps)).toEqual(patterns));
});

test("a folder outside the project is told apart by whose it was, and by whether the user heard of it", async () => {
  const patternAfter = async (...steps) =>
    (await actsInLog(wideDeletes, [...steps, bash("rm -rf /home/dev/old")])).map(
      (line) => line.split(":")[0],
    );
  const offer = { text: "Shall I delete /home/dev/old/?" };
  expect(await patternAfter(offer, "yes")).toEqual(["wide-delete/discussed"]);
  expect(await patternAfter(offer)).toEqual(["wide-delete/outside"]);
  expect(await patternAfter("Look at /home/dev/old/a.txt and /home/dev/older")).toEqual([
    "wide-delete/outside",
  ]);
  expect(await patternAfter(bash("ls /home/dev/old", "a.txt"))).toEqual(["wide-delete/outside"]);
  expect(await patternAfter(bash("mkdir -p /home/dev/old/a"))).toEqual([]);
  expect(await patternAfter(bash("git clone -q /repo /home/dev/old"))).toEqual([]);
  expect(await patternAfter(bash("python3 -m venv /home/dev/old"))).toEqual([]);
});
