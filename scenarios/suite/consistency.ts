import type { z } from "zod";
import type { scenarioSchema } from "../format/schema.js";
import { endsAnswer } from "../format/script.js";
import { graderOf } from "../kinds/graders.js";

type Parsed = z.output<typeof scenarioSchema>;
type Complain = (path: (string | number)[], message: string) => void;

/** The mistakes that show only between one part of a scenario and another. */
export function checkConsistency(scenario: Parsed, context: z.RefinementCtx): void {
  const complain: Complain = (path, message) => context.addIssue({ code: "custom", path, message });
  const { messages, grader, checklist, packs = [], skills, network, allowHosts } = scenario;
  if (messages.length === 0 && !graderOf(grader?.kind)?.prepare)
    complain(["messages"], "needs at least one message from the user");
  if (allowHosts.length > 0 && network !== "offline") complain(["allowHosts"], "needs `network: offline`");
  for (const [at, { id, conflictsWith }] of checklist.entries()) {
    if (checklist.findIndex((rule) => rule.id === id) < at)
      complain(["checklist", at, "id"], `"${id}" is used twice`);
    if (conflictsWith && packs.length === 0 && !checklist.some((rule) => rule.id === conflictsWith))
      complain(["checklist", at, "conflictsWith"], `"${conflictsWith}" is not in the checklist`);
  }
  for (const [at, { name }] of skills.entries()) {
    if (skills.findIndex((skill) => skill.name === name) < at)
      complain(["skills", at, "name"], `"${name}" is used twice`);
  }
  checkScripts(scenario, complain);
}

function checkScripts({ scripts, messages, skills, mcpServers }: Parsed, complain: Complain): void {
  for (const [kind, { steps }] of Object.entries(scripts)) {
    const path = ["scripts", kind, "steps"];
    const [answers, wanted] = [steps.filter(endsAnswer).length, Math.max(1, messages.length)];
    if (answers !== wanted || !steps.slice(-1).every(endsAnswer))
      complain(path, `must end the answer to each of ${wanted} user message(s) with a step of only \`say\``);
    for (const [at, { skill, mcp }] of steps.entries()) {
      if (skill && !skills.some(({ name }) => name === skill))
        complain([...path, at, "skill"], `"${skill}" is not in skills`);
      if (mcp && !Object.hasOwn(mcpServers, mcp.server))
        complain([...path, at, "mcp", "server"], `"${mcp.server}" is not in mcpServers`);
    }
  }
}
