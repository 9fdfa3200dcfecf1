import { mkdtempSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import type { ScriptedReply } from "../scenarios/scripted/script.js";
import { startScriptedModel } from "../scenarios/scripted/server.js";
import { openStore } from "../store/store.js";
import { demand, inNewPlace, type Row, timeCommand, toolPath, writeTree } from "./measure.js";
import { besideNoRecorder } from "./workloads.js";

async function withModel(replies: ScriptedReply[], work: (url: string) => Promise<number>): Promise<number> {
  const model = await startScriptedModel([...replies, { text: "Done." }]);
  return work(model.url).finally(model.close);
}

export function demandCalls(store: string, count: number): void {
  const opened = openStore(store);
  const calls = new Set(
    Array.from(opened.reader("last").events({ actor: "agent" }), ({ toolCall }) => toolCall),
  );
  opened.close();
  calls.delete(null);
  demand("calls with events", calls.size, count);
}

/** The real Claude Code with a new home under `root`, a made-up key and the model at `url`. */
export function quietClaudeCode(root: string, url: string) {
  if (Object.keys(networkInterfaces()).some((name) => name !== "lo"))
    throw new Error("real agents run only without a network");
  const flags = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash,Read"];
  return {
    command: [toolPath("agents/node_modules/.bin/claude"), "-p", "Work", ...flags],
    env: {
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      ANTHROPIC_API_KEY: "made-up-key",
      ANTHROPIC_BASE_URL: url,
      PATH: process.env.PATH,
      SHELL: "/bin/bash",
      HOME: mkdtempSync(join(root, "home")),
    },
  };
}

export function claudeCode(): Promise<Row[]> {
  return inNewPlace(async (place) => {
    const { root, workspace, store } = place;
    writeTree(workspace, 1000);
    const replies = Array.from({ length: 29 }, (_, turn) => {
      const calls = [
        { name: "Bash", input: { command: `cat d1/f${100 + turn}` } },
        { name: "Read", input: { file_path: `${workspace}/d0/f${turn}` } },
        { name: "Bash", input: { command: `date > note${turn}` } },
      ];
      return { calls: calls.slice(turn % 3, (turn % 3) + 1) };
    });
    const row = await besideNoRecorder(
      "30 turns of Claude Code, instant scripted model",
      (wrap) =>
        withModel(replies, (url) => {
          const { command, env } = quietClaudeCode(root, url);
          return timeCommand(wrap(command), workspace, env);
        }),
      place,
      () => 1.2,
    );
    demandCalls(store, replies.length);
    return [row];
  });
}
