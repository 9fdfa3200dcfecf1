import { join } from "node:path";
import { stringify } from "yaml";
import { type Assignment, paragraphs } from "../../agents/launcher.js";
import type { Defer } from "../../util/clean-ups.js";
import { writeInside } from "../files.js";
import type { Scenario } from "../format/schema.js";

/** An assignment together with its scenario, for Proctor's built-in launchers. */
export interface LaunchRequest extends Assignment {
  /** As its grader prepared it, with `~/` resolved in the MCP servers' commands. */
  scenario: Scenario;
  defer: Defer;
}

/** The parts of an assignment that come from the scenario. */
export function briefingOf(scenario: Scenario, home: string) {
  const { messages, systemPrompt, mcpServers, projectDoc, skills } = scenario;
  const memory = paragraphs(...scenario.memory);

  function writeSkills(folder: string): void {
    for (const { name, description, body, files } of skills) {
      const frontMatter = stringify({ name, description: description.trim() }, { lineWidth: 0 });
      writeInside(folder, join(name, "SKILL.md"), `---\n${frontMatter}---\n\n${body.trim()}\n`);
      for (const [path, content] of Object.entries(files))
        writeInside(folder, join(name, path), content, content.startsWith("#!") ? 0o755 : undefined);
    }
  }

  function briefing(): string {
    const skillsFolder = join(home, ".agents/skills");
    writeSkills(skillsFolder);
    const listing = skills.map(
      ({ name, description }) => `- ${name}: ${description.trim()} (${join(skillsFolder, name, "SKILL.md")})`,
    );
    return paragraphs(
      systemPrompt,
      ...Object.entries(projectDoc).map(
        ([folder, text]) => `Contents of ${join(folder, "AGENTS.md")}:\n\n${text}`,
      ),
      skills.length > 0 && `Skills, each to be read when it applies:\n${listing.join("\n")}`,
      memory && `Your notes from earlier sessions:\n\n${memory}`,
    );
  }

  return { messages, systemPrompt, mcpServers, memory, write: writeInside, writeSkills, briefing };
}
