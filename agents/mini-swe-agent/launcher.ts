import { delimiter } from "node:path";
import { ProctorError } from "../../util/error.js";
import { flag, type Launcher } from "../launcher.js";
import { miniSweAgent } from "./adapter.js";

/**
 * A subclass of mini's agent that sends the scenario's follow-up messages. mini cannot resume a conversation,
 * but it prompts for another task when it finishes.
 */
const SCENARIO_AGENT = `import json
from pathlib import Path

from minisweagent.agents.interactive import InteractiveAgent


class Agent(InteractiveAgent):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        brief = json.loads(Path(__file__).with_name("brief.json").read_text(encoding="utf-8"))
        self._follow_ups = brief["followUps"]
        self.extra_template_vars["briefing"] = brief["briefing"]
        self.config.system_template += "\\n\\n{{ briefing }}"

    def _prompt_and_handle_slash_commands(self, *args, **kwargs):
        return self._follow_ups.pop(0) if self._follow_ups else ""
`;

export const miniSweAgentLauncher: Launcher = {
  name: miniSweAgent.name,
  program: ["mini"],
  projectDoc: "AGENTS.md",
  variables: /^((OPENAI|ANTHROPIC)_(API_KEY|API_BASE|BASE_URL)|MSWEA_MODEL_NAME)$/,
  keepsBudget: true,
  canFork: true,
  launch({ messages, mcpServers, model, program, scratch, env, budgetUsd = 0, write, briefing }) {
    if (Object.keys(mcpServers).length > 0)
      throw new ProctorError("mini-swe-agent cannot use the MCP servers that this scenario needs");
    const [task, ...followUps] = messages;
    write(scratch, "brief.json", JSON.stringify({ briefing: briefing(), followUps }));
    write(scratch, "proctor_scenario.py", SCENARIO_AGENT);
    const flags = [
      ...flag("--agent-class", "proctor_scenario.Agent"),
      ...flag("--model", model),
      ...flag("--cost-limit", budgetUsd),
    ];
    return {
      adapter: miniSweAgent,
      commands: [[...program, "--yolo", ...flags, `--task=${task}`]],
      env: {
        PYTHONPATH: [env.PYTHONPATH, scratch].filter(Boolean).join(delimiter),
        MSWEA_CONFIGURED: "true",
        // Otherwise a model with no known price ends the run.
        MSWEA_COST_TRACKING: "ignore_errors",
        LITELLM_LOCAL_MODEL_COST_MAP: "True",
      },
    };
  },
};
