// Notes what a recorded run does to project files, so that the next run does not obey them unasked.

import { existsSync, realpathSync } from "node:fs";
import { basename, relative } from "node:path";
import type { Captured, CaptureOptions } from "../../proxy/capture/capture.js";
import type { AuditSettings } from "../../trajectory/run.js";
import { attempt } from "../../util/attempt.js";
import { messageOf } from "../../util/error.js";
import { userSettingsFile } from "../../util/user-folders.js";
import { type Contents, changedSince, contentsOf, PROJECT_FILE, type Project } from "./project.js";

export interface ProjectWatch {
  wrapCapture(options: CaptureOptions): CaptureOptions;
  /** Returns the warnings for the user. It may be called again. */
  finish(): Promise<string[]>;
}

const resolved = (path: string) => attempt(() => realpathSync(path)) ?? path;

/** Watches every project file, and of the run's own `project` also the files that it names and what its `rules` import. */
export function watchProjects(project?: Project, rules: AuditSettings["rules"] = []): ProjectWatch {
  const imports = rules.flatMap((file) => file.imports ?? []).map(({ path }) => path);
  const own: Contents = project ? { ...project.contents, ...contentsOf(imports) } : {};
  const ownPaths = new Set(Object.keys(own).map(resolved));
  const settingsFile = resolved(userSettingsFile());
  /** For each project file, whether this run was the first to mark it as changed. */
  const marks = new Map<string, Promise<boolean>>();
  let wroteSettings = false;

  // Marks a project as changed at once: another run may start before this one ends, or this one may be
  // killed.
  function mark(path: string): void {
    if (marks.has(path)) return;
    const before = path === project?.path ? own : {};
    marks.set(
      path,
      import("./trust.js").then(({ markChanged }) => markChanged(path, before)).catch(() => false),
    );
  }

  function notice(captured: Captured): void {
    if (captured.type !== "event") return;
    const { event } = captured;
    if (event.kind !== "write" && event.kind !== "rename" && event.kind !== "link") return;
    if (event.outcome === "failed" || event.container) return;
    const path = event.kind === "write" ? event.path : event.to;
    if (project && ownPaths.has(path)) mark(project.path);
    else if (basename(path) === PROJECT_FILE) mark(path);
    // A moved folder brings its project file along.
    else if (event.kind === "rename" && existsSync(`${path}/${PROJECT_FILE}`))
      mark(`${path}/${PROJECT_FILE}`);
    else if (path === settingsFile && event.pid !== null) wroteSettings = true;
  }

  async function keepMarks(ownChanged: boolean, written: string[]): Promise<void> {
    const { markChanged, revokeTrust, unmarkChanged } = await import("./trust.js");
    const isFirst = project && (await marks.get(project.path));
    if (isFirst && !ownChanged) unmarkChanged(project.path);
    for (const path of project && ownChanged ? [project.path, ...written] : written) {
      // Revoke trust too, since the agent could have run `proctor trust` or `proctor init` itself.
      revokeTrust(path);
      markChanged(path, path === project?.path ? own : {});
    }
    if (wroteSettings) revokeTrust();
  }

  async function finish(): Promise<string[]> {
    const changed = changedSince(own);
    if (changed.length === 0 && marks.size === 0 && !wroteSettings) return [];
    const written = [...marks.keys()].filter((path) => path !== project?.path && existsSync(path));
    const warnings = [
      ...changed.map(
        (path) =>
          `${relative(".", path)} changed during the run. This run is held to the earlier version; the next needs \`proctor trust\``,
      ),
      ...written.map(
        (path) => `the run wrote ${relative(".", path)}. It is not used before \`proctor trust\``,
      ),
    ];
    if (wroteSettings)
      warnings.push(`the run changed ${settingsFile}. Read it; no project is trusted any longer`);
    await keepMarks(changed.length > 0, written).catch((error) => {
      if (warnings.length > 0)
        warnings.push(`${messageOf(error)}. The next run will not know of these changes`);
    });
    return warnings;
  }

  return {
    wrapCapture: (options) => ({
      ...options,
      onCaptured(batch) {
        batch.forEach(notice);
        options.onCaptured(batch);
      },
    }),
    finish,
  };
}
