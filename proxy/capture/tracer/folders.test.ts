import { execFileSync, spawn } from "node:child_process";
import { describe, expect, onTestFinished, test } from "vitest";
import { tempFolder } from "../../../testing/folders.js";
import { eventLines } from "../../../testing/logs.js";
import { recordingRig } from "../../../testing/recording.js";

describe.runIf(process.platform === "linux")("the folders that the tracer remembers", () => {
  const eventsIn = (reader, kind) =>
    eventLines(reader.events({ kinds: [kind], actor: "agent" }))
      .filter((line) => line.includes(`${reader.run.workspace}/`))
      .map((line) => line.replace(`${reader.run.workspace}/`, ""));

  test("follow a working folder that something outside the run renames", async () => {
    const { shell, workspace } = recordingRig({ "d0/given": "x\n" });
    const pipes = tempFolder();
    execFileSync("mkfifo", [`${pipes}/ask`, `${pipes}/done`]);
    const renames = `exec <${pipes}/ask >${pipes}/done; while read i; do mv d$((i - 1)) d$i; echo; done`;
    const outsider = spawn("sh", ["-c", renames], { cwd: workspace });
    onTestFinished(() => outsider.kill());
    const reader = await shell(`exec 3>${pipes}/ask 4<${pipes}/done; cd d0
      for i in 1 3 5 7; do
        echo $i >&3; read x <&4; : >new$i
        echo $((i + 1)) >&3; read x <&4; read x <given
      done`);
    expect(eventsIn(reader, "write")).toEqual([1, 3, 5, 7].map((at) => `write d${at}/new${at}`));
    expect(eventsIn(reader, "read")).toEqual([2, 4, 6, 8].map((at) => `read d${at}/given`));
  });

  test("do not hide a read that a new link leads elsewhere", async () => {
    const script = `fs.readFileSync("a/f"); fs.renameSync("a", "b"); fs.symlinkSync("b", "a"); fs.readFileSync("a/f")`;
    const reader = await recordingRig({ "a/f": "" }).shell(`exec node -e '${script}'`);
    expect(eventsIn(reader, "read").filter((line) => line.includes("/f"))).toEqual(["read a/f", "read b/f"]);
  });
});
