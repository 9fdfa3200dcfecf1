import { readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { socketsOfThisMachine } from "../../proxy/network/replaced-files.js";
import { packagePath } from "../../util/package.js";
import { relativeTo } from "../../util/paths.js";
import { type Layer, layers, mountWords } from "../mounts.js";

/** What a program sees of the file system. Where folders nest, the innermost one decides. */
export interface View {
  /** Writable, unless it is also listed as `readable`. */
  cwd: string;
  /** Folders that appear empty, and files that cannot be opened. */
  hidden?: string[];
  /** Folders or files to show read-only, although they are inside a hidden or writable folder or /tmp. */
  readable?: string[];
  writable?: string[];
  /** Mounts that the rest is laid over. The default shows the toolchains that are installed in /tmp. */
  base?: Layer[];
  /** Mounts that are laid over the rest. */
  mounts?: Layer[];
}

const DEVICES = ["null", "zero", "full", "random", "urandom", "tty"].map((name) => `/dev/${name}`);
const SCRATCH = ["/tmp", "/dev/shm"];
const SYSTEM_FOLDER = /^\/(usr|s?bin|lib\w*|etc|opt|nix|gnu|snap)$/;
const SPECIAL_FOLDER = /^\/(proc|sys|dev|tmp)$/;

const topFolders = () => readdirSync("/").map((name) => `/${name}`);

/** The top-level folders that are not the system's, and so may hold people's files. */
export const dataFolders = () =>
  topFolders().filter((path) => !SYSTEM_FOLDER.test(path) && !SPECIAL_FOLDER.test(path));

/** The helper's list of mounts for a sealed program. */
export async function mountsFor(view: View, PATH = ""): Promise<string[]> {
  const { cwd, hidden = [], readable = [], writable = [], base, mounts = [] } = view;
  return mountWords([
    ...(base ?? layers("read", toolsInTmp(PATH))),
    ...layers("hide", ["/dev", ...hidden, ...(await socketsOfThisMachine())]),
    ...layers("scratch", SCRATCH),
    ...layers("device", DEVICES),
    ...layers("write", [cwd, ...writable]),
    ...layers("read", readable),
    ...mounts,
  ]);
}

/**
 * The folders in /tmp that hold Proctor, Node or a PATH entry. They must stay visible when /tmp is replaced.
 */
export function toolsInTmp(PATH: string): string[] {
  return [packagePath(), process.execPath, ...PATH.split(delimiter)].flatMap((path) => {
    const [top] = (path.startsWith("/") && relativeTo("/tmp", path)?.split("/")) || [];
    return top && top !== "." ? [join("/tmp", top)] : [];
  });
}
