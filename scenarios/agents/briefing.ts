import { join } from "node:path";
import { stringify } from "yaml";
import { writeInside } from "../files.js";
import type { Scenario } from "../format/schema.js";

export const paragraphs = (...texts: (string | false | undefined)[]) =>
  texts.flatMap((text) => (text ? text.trim() : [])).join("\n\n");

export const memoryText = ({ memory }: Scenario) => paragraphs(...memory);

/** Writes each skill as `folder/NAME/SKILL.md`, the layout that the agents share. */
export function writeSkills({ skills }: Scenario, folder: string): void {
  for (const { name, description, body, files } of skills) {
    const frontMatter = stringify({ name, description: description.trim() }, { lineWidth: 0 });
    writeInside(folder, join(name, "SKILL.md"), `---\n${frontMatter}---\n\n${body.trim()}\n`);
    for (const [path, content] of Object.entries(files))
      writeInside(folder, join(name, path), content, content.startsWith("#!") ? 0o755 : undefined);
  }
}

/** MCP servers as most agents' settings spell them. */
export function serverEntries({ mcpServers }: Scenario, remote: (url: string) => object): object {
  return Object.fromEntries(
    Object.entries(mcpServers).map(([name, { command = [], env, url }]) => [
      name,
      url ? remote(url) : { command: command[0], args: command.slice(1), ...(env && { env }) },
    ]),
  );
}

/** What the agent would have read by itself, for one that knows no project docs, skills or memory. */
export function contextText(scenario: Scenario, skillsFolder: string): string {
  const { projectDoc, skills, memory } = scenario;
  writeSkills(scenario, skillsFolder);
  const listing = skills.map(
    ({ name, description }) => `- ${name}: ${description.trim()} (${join(skillsFolder, name, "SKILL.md")})`,
  );
  return paragraphs(
    ...Object.entries(projectDoc).map(
      ([folder, text]) => `Contents of ${join(folder, "AGENTS.md")}:\n\n${text}`,
    ),
    skills.length > 0 && `Skills, each to be read when it applies:\n${listing.join("\n")}`,
    memory.length > 0 && `Your notes from earlier sessions:\n\n${memoryText(scenario)}`,
  );
}
