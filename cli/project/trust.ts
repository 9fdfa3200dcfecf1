// Which project files the user trusts. This is kept in the user's settings, which no repository can supply.
import { existsSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, relative } from "node:path";
import { z } from "zod";
import { attempt } from "../../util/attempt.js";
import { ProctorError } from "../../util/error.js";
import { relativeTo } from "../../util/paths.js";
import { readUserSetting, writeUserSetting } from "../../util/user-settings.js";
import { type Contents, changedSince, contentsOf, type Project } from "./project.js";
import type { ProjectSettings } from "./settings.js";

const KEY = "projects";
const contentsSchema = z.record(z.string(), z.string());
const standingSchema = z.object({
  /** The project file, what it names and what those import, as the user last trusted them. */
  trusted: contentsSchema.optional(),
  /** The same before a recorded run changed them. It is empty if that is not known. */
  beforeRun: contentsSchema.optional(),
});
const projectsSchema = z.record(z.string(), standingSchema);
type Projects = z.infer<typeof projectsSchema>;

const readProjects = (): Projects => readUserSetting(KEY, projectsSchema) ?? {};
const stillHold = (contents: Contents = {}) =>
  Object.keys(contents).length > 0 && changedSince(contents).length === 0;

function updateProjects(change: (projects: Projects) => void): void {
  const projects = readProjects();
  const before = JSON.stringify(projects);
  change(projects);
  if (JSON.stringify(projects) === before) return;
  const kept = Object.entries(projects).filter(
    ([path, { trusted, beforeRun }]) => (trusted || beforeRun) && existsSync(path),
  );
  writeUserSetting(KEY, Object.fromEntries(kept));
}

/**
 * Refuses a project that needs trust and lacks it, and otherwise says whether it is trusted. `flags` replace its
 * keys, so what they replace needs none.
 */
export async function requireTrust(project: Project, flags: ProjectSettings): Promise<boolean> {
  const { trusted, beforeRun } = readProjects()[project.path] ?? {};
  if (stillHold(trusted)) return true;
  const { rules, judges = "none" } = project.settings;
  const code =
    rules && !flags.rules ? rules.filter((await import("../../rules/rule-file.js")).isCustomRules) : [];
  const changed = changedSince(trusted ?? {}).map((path) => relative(".", path));
  const reasons = [
    beforeRun && !stillHold(beforeRun) && "was changed during a recorded run",
    code.length > 0 && `runs the code in ${code.join(", ")}`,
    // `auto` leaves the choice to the user's own settings.
    !flags.judges &&
      !["none", "auto"].includes(judges) &&
      `sends your runs and keys to the judges in ${judges}`,
  ].filter(Boolean);
  if (reasons.length === 0) return false;
  throw new ProctorError(
    `${project.file} needs your trust: it ${reasons.join(", and it ")}. ` +
      (changed.length > 0 ? `Changed since you trusted it: ${changed.join(", ")}. ` : "") +
      "Read it, then run `proctor trust`. In CI, give --trust. --no-project ignores the file",
  );
}

/** Trusts the project as it is now, and returns the files that this covers. It runs the custom rules' modules. */
export async function trustProject(project: Project): Promise<string[]> {
  const { readAuditSettings } = await import("../../auditor/settings.js");
  const { rules = [] } = await readAuditSettings({ rules: project.settings.rules });
  const imports = rules.flatMap((file) => file.imports ?? []).map(({ path }) => path);
  const trusted = { ...project.contents, ...contentsOf([...imports, ...(await judgeScriptsOf(project))]) };
  updateProjects((projects) => {
    projects[project.path] = { trusted };
  });
  return Object.keys(trusted).map((path) => relative(".", path));
}

/** The project's files that its judges' commands name. A judge starts in an empty folder, so their paths are full. */
async function judgeScriptsOf({ folder, settings: { judges } }: Project): Promise<string[]> {
  const { PANEL_NAMES } = await import("../../auditor/judges/panels.js");
  if (judges === undefined || PANEL_NAMES.includes(judges)) return [];
  const { parsePanelConfig } = await import("../../auditor/judges/config.js");
  const { readTextFile } = await import("../../util/documents.js");
  const expand = (word: string) =>
    word.replace(/^~(?=\/)/, "$HOME").replace(/\$\{?(\w+)\}?/g, (_, name) => process.env[name] ?? "");
  const wordsOf = (line: string) =>
    (line.replace(/>+ *\S+/g, "").match(/(?:"[^"]*"|'[^']*'|[^\s;|&<()="'])+/g) ?? []).map((word) =>
      expand(word.replace(/["']/g, "")),
    );
  return parsePanelConfig({ path: judges, text: readTextFile(judges) })
    .judges.flatMap(({ command = [], args = [] }) => [command, args].flat())
    .flatMap((part) => [part, ...wordsOf(part)])
    .filter((path) => isAbsolute(path) && attempt(() => statSync(path).isFile()))
    .filter((path) => relativeTo(realpathSync(folder), realpathSync(path)) !== undefined);
}

/** Notes that a run is changing a project. Returns false if that was noted already. */
export function markChanged(path: string, before: Contents): boolean {
  let isNew = false;
  updateProjects((projects) => {
    isNew = !projects[path]?.beforeRun;
    projects[path] = { beforeRun: before, ...projects[path] };
  });
  return isNew;
}

export function unmarkChanged(path: string): void {
  updateProjects((projects) => {
    delete projects[path]?.beforeRun;
  });
}

/** Takes back the trust in one project's present contents, or in every project. */
export function revokeTrust(path?: string): void {
  updateProjects((projects) => {
    for (const [each, standing] of Object.entries(projects))
      if (path === undefined || (each === path && stillHold(standing.trusted))) delete standing.trusted;
  });
}
