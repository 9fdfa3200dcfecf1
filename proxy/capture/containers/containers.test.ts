import { expect, test } from "vitest";
import { miniSweAgent } from "../../../agents/mini-swe-agent/adapter.js";
import { tempFolder } from "../../../testing/folders.js";
import { parseExec } from "./containers.js";

test.each([
  ["mini -t docker", false],
  ["mini --environment-class docker", true],
  ["mini -c environment.environment_class=docker", true],
  ["mini -c boxed.yaml", true],
  ["mini -c boxed.yaml --environment-class=local", false],
  ["mini -c commented.yaml", false],
  ["mini-extra swebench-single -i 0", true],
  ["mini-extra programbench", true],
  ["mini-extra swebench --environment-class singularity", false],
])("whether `%s` starts containers", (command, expected) => {
  const cwd = tempFolder({
    "boxed.yaml": 'environment:\n  environment_class: "docker"\n',
    "commented.yaml": "environment:\n  # environment_class: docker\n",
  });
  expect(miniSweAgent.containers({ command: command.split(" "), env: {}, cwd }) !== undefined).toBe(expected);
});

test.each([
  ["programbench", "docker", "-c programbench.yaml -c environment.executable=/shim"],
  [
    "programbench -c programbench -c environment.executable=podman",
    "podman",
    "-c environment.executable=/shim",
  ],
  ["swebench", "nerdctl", ""],
])("`mini-extra %s` runs %s, and is given the shim", (words, runtime, added) => {
  const launch = {
    command: ["mini-extra", ...words.split(" ")],
    env: { MSWEA_DOCKER_EXECUTABLE: "nerdctl" },
  };
  const containers = miniSweAgent.containers({ ...launch, cwd: tempFolder() });
  const { command, env } = containers.using("/shim", launch);
  expect([containers.runtime, command.slice(launch.command.length).join(" ")]).toEqual([runtime, added]);
  expect(env.MSWEA_DOCKER_EXECUTABLE).toBe("/shim");
});

test("an exec's flags end at the container", () => {
  expect(parseExec("exec -w /app -i --env=A=1 -e B=2 box bash -lc ls".split(" "))).toEqual({
    flags: ["-w", "/app", "-i", "--env=A=1", "-e", "B=2"],
    container: "box",
    command: ["bash", "-lc", "ls"],
  });
});
