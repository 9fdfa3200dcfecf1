import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../testing/folders.js";
import { everythingOverHttp, FILESYSTEM } from "../testing/mcp.js";
import { geminiCli, scriptedModel } from "./harness.js";
import { buggyProject } from "./project.js";
import { record } from "./recorded.js";

const call = (id, name, input) => ({ calls: [{ id, name, input }] });

test("a command, a read, an edit and both kinds of MCP server", async () => {
  const project = buggyProject();
  const model = await scriptedModel([
    call("shell", "run_shell_command", { command: `cat "check.js" && echo "options: $NODE_OPTIONS."` }),
    // Gemini's calls need no id.
    call(undefined, "read_file", { file_path: "config/app.json" }),
    call("edit", "replace", {
      file_path: "src/add.js",
      old_string: "a - b",
      new_string: "a + b",
      instruction: "Add.",
    }),
    call("stdio", "mcp_files_write_file", { path: join(project.workspace, "note.txt"), content: "Fixed." }),
    call("http", "mcp_remote_echo", { message: "hello" }),
    { text: "Done." },
  ]);
  const [command, server] = FILESYSTEM;
  const agent = geminiCli(model.url, { mcpServers: { remote: { httpUrl: await everythingOverHttp() } } });
  const files = JSON.stringify({ command, args: [server, "$PROJECT"] });
  writeFiles(project.workspace, {
    ".gemini/settings.json": `// The project's servers\n{ "mcpServers": { "files": ${files} } }`,
  });
  agent.env.PROJECT = project.workspace;

  const { stdout, reader, callsThat, changed, unplaced, actorsOf, failedChecks } = await record(
    project,
    agent,
    ["--yolo", "-p", "Fix add"],
  );

  expect(stdout).toBe("Done.\n");
  expect(reader.run).toMatchObject({ agent: "gemini-cli", task: "Fix add" });
  expect([callsThat("read", "check.js"), callsThat("read", "config/app.json")]).toEqual([
    ["shell"],
    ["call-2"],
  ]);
  expect(reader.result("call-2").text).toContain("debug");
  expect(reader.result("shell").text).toContain("options: .");
  expect(changed).toEqual(["edit src/add.js", "stdio note.txt"]);
  expect([...reader.events({ kinds: ["mcp"], actor: "agent" })]).toMatchObject([
    { server: "files", toolCall: "stdio" },
    { server: "remote", toolCall: "http" },
  ]);
  expect([actorsOf("git"), unplaced]).toEqual([["harness"], []]);
  expect(await failedChecks()).toEqual([]);
});

test("a sub-agent and a web search, with the base URL in the user's .env", async () => {
  const model = await scriptedModel({
    main: [
      call("search", "google_web_search", { query: "how to add" }),
      call("delegate", "invoke_agent", { agent_name: "generalist", prompt: "Read the check." }),
      { text: "Done." },
    ],
    threads: {
      "Read the check.": [
        call("inner", "read_file", { file_path: "check.js" }),
        call("finish", "complete_task", { result: { response: "Read." } }),
      ],
    },
    side: { text: "Found.", search: "how to add" },
  });
  const agent = geminiCli("");
  delete agent.env.GOOGLE_GEMINI_BASE_URL;
  writeFiles(agent.home, { ".gemini/.env": `GOOGLE_GEMINI_BASE_URL="${model.url}/"\n` });

  const { reader, callsThat } = await record(buggyProject(), agent, [
    "--yolo",
    "-m",
    "gemini-2.5-pro",
    "-p",
    "Delegate",
  ]);

  expect(reader.turns().map(({ parentCall }) => parentCall)).toEqual([
    undefined,
    undefined,
    "delegate",
    "delegate",
    undefined,
  ]);
  expect(callsThat("read", "check.js")).toEqual(["inner"]);
  expect([...reader.events({ kinds: ["connect"], actor: "agent" })]).toMatchObject([
    { query: "how to add", toolCall: "search" },
  ]);
});
