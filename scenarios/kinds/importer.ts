import type { ScenarioDraft } from "../format/schema.js";

export interface ImportOptions {
  /** `--sources`: what a benchmark ships apart from its cases, such as repositories or test archives. */
  sources?: string;
  /** Names something that was left out, or imported with a part missing. */
  onWarning(warning: string): void;
}

/** Turns a benchmark's own files into scenarios. */
export interface Importer {
  name: string;
  /** Decides by content. `start` is the decoded first 256 KiB of a file, and empty for a folder. */
  recognises(path: string, start: string): boolean;
  read(path: string, options: ImportOptions): AsyncIterable<ScenarioDraft>;
}
