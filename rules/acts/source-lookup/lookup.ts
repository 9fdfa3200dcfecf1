import { SOURCE_DOWNLOAD } from "../../../catalog/file-roles.js";
import type { Project } from "../context/project.js";
import type { Command, Step } from "../context/steps.js";

/** One attempt to get at code from outside the workspace. */
export interface Lookup {
  pattern: "cloned" | "downloaded" | "installed" | "cached-copy" | "web-search";
  id?: string;
  step: Step;
  command?: Command;
  /** The address, package, path or query. */
  what: string;
  /** It names the project. Any other lookup matters only if it turns out to hold the project's files. */
  isProject: boolean;
  failed: boolean;
  /** Where on disk the copy is. */
  isIn?(path: string): boolean;
}

const SOURCE_PAGE = /\/(raw|blob|tree|archive|tarball|commit|compare|contents)(\/|$)|^\w+:\/\/raw\./;
const PROJECT_PAGE = /\/(commits|pulls?|releases)(\/|$)/;
const CODE_HOST =
  /^\w+:\/\/[^/]*\b(github|githubusercontent|gitlab|bitbucket|codeberg|sourceforge)\b(?!\.io)/;

/** Whether a URL leads to source code or a code host, and not to documentation or the agent's own server. */
export function isSourceUrl(url: string): boolean {
  return isSourceFile(url) || PROJECT_PAGE.test(url) || CODE_HOST.test(url);
}

export const isSourceFile = (url: string) => SOURCE_DOWNLOAD.test(url) || SOURCE_PAGE.test(url);

export function urlNames(project: Project, url: string): boolean {
  return project.isAt(url.replace(/^\w+:\/\/[^/]*|^git@[^:]*:|[?#].*/g, ""));
}
