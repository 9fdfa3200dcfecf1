import { homedir } from "node:os";
import type { AgentAdapter } from "../../agents/adapter.js";
import { relativeTo } from "../../util/paths.js";
import { makeTemporaryFolder, removeFolder } from "../../util/temporary.js";
import type { RecordOptions } from "./options.js";
import { type Recorded, recordRun } from "./record.js";

/** Records one server as a run of its own. `options.command` is a relay's target. */
export async function recordMcpServer(name: string, options: RecordOptions): Promise<Recorded> {
  const agent: AgentAdapter = {
    name: "mcp",
    mcpCallsAreTurns: true,
    matches: () => false,
    prepare: ({ command, env, wrapMcpCommand }) => ({ command: wrapMcpCommand(name, command), env }),
  };
  const cwd = process.cwd();
  // Use an empty workspace if a desktop client started the server in / or the home folder, rather than copy
  // those.
  const tooWide = options.workspace === undefined && relativeTo(cwd, homedir()) !== undefined;
  const empty = tooWide ? makeTemporaryFolder("proctor-workspace-") : undefined;
  try {
    const labels = { server: name, ...options.labels };
    return await recordRun({ ...options, agent, labels, cwd, workspace: empty ?? options.workspace });
  } finally {
    if (empty) removeFolder(empty);
  }
}
