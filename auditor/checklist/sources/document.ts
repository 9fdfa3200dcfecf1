import type { Origin, Source } from "../../../trajectory/check.js";

/** A text that gives the agent instructions. */
export interface InstructionDocument {
  source: Source;
  text: string;
  origin: Omit<Origin, "line">;
  fromTurn?: number;
  /**
   * The folder that it applies to, relative to the workspace. Paths in the text are relative to that folder.
   */
  folder?: string;
  /** Globs of the files that it applies to. */
  globs?: string[];
  /** It applies only once this skill is used. */
  skill?: string;
  /** When it applies, in words, where no glob says so. */
  condition?: string;
  /** Given in an earlier run of the conversation: only what is meant to last still applies. */
  inherited?: boolean;
  /** The harness's own prompt, notices or tool descriptions, which its user did not write. */
  builtIn?: boolean;
}

/** A project's files by relative path, on disk or in a snapshot. */
export interface ProjectFiles {
  paths(): Iterable<string>;
  read(path: string): string | undefined;
  exists(path: string): boolean;
}
