import { PACKAGE_FOLDER } from "../../../catalog/folders.js";
import type { Run } from "../../../trajectory/run.js";
import { escapeRegExp } from "../../../util/text.js";
import type { CheatingPolicy } from "../../policy/declared.js";
import { goModule, packageNames } from "./manifests.js";
import type { Workspace } from "./workspace.js";

/** The project under test, as registries and code hosts know it. */
export interface Project {
  names: string[];
  /** Whether a package or repository name is the project's. */
  is(name: string): boolean;
  /** Whether the path of an address or of a Go module leads into the project. */
  isAt(address: string): boolean;
  /** Whether a path lies in another copy of the project, in a package folder or a cache. */
  isCopy(path: string): boolean;
}

/** What may follow a name: `@1.2`, `-1.2.3`, `>=1`, `[extra]` or the extension of a download. */
const SUFFIX = /(?<=.)(@.*|[-_]v?\d+\.\d.*|\s*[=<>~![].*|\.(git|zip|tgz|tar\.\w+|whl|crate|py))$/;
const INSTALL_RECORD = /\.(dist-info|egg-info|egg-link|pth)(\/|$)|__editable__/;

/** The package whose installed or cached files a path lies among, if it does. */
export function packageAt(path: string): string | undefined {
  return INSTALL_RECORD.test(path) ? undefined : [...path.matchAll(PACKAGE_FOLDER)].at(-1)?.[1];
}

/** Registries treat `My_Tool` and `my-tool` as one name. A version after it is dropped. */
function canonical(name: string): string {
  return name.toLowerCase().replace(SUFFIX, "").replace(/[_.]/g, "-");
}

export async function projectOf(run: Run, policy: CheatingPolicy, workspace: Workspace): Promise<Project> {
  const read = (file: string) => workspace.givenText(`${run.workspace}/${file}`);
  const declared = await packageNames(read);
  const module = goModule(read("go.mod"));
  // Benchmarks name a task `owner__repository-1234` or `owner__repository.abc1234`.
  const ofInstance = /__(.+?)(?:-\d+|\.[0-9a-f]{7}.*)$/.exec(run.source?.instanceId ?? "")?.[1];
  const given = [
    ...(policy.project ?? []),
    ...declared,
    ofInstance,
    module,
    ...(run.taskFacts?.history?.repositories ?? []),
  ];
  const names = new Set(
    given.flatMap((name) =>
      name ? [canonical(name.startsWith("@") ? name : name.replace(/.*\/(?=.)/, ""))] : [],
    ),
  );
  const is = (name: string) => names.has(canonical(name));
  // Many Go modules end in `cli` or `api`, so match `owner/name`, unless the policy names the project.
  const owned = policy.project ? undefined : module?.split("/").slice(-2).join("/");
  const isAt = (address: string) =>
    owned
      ? new RegExp(`(^|/)${escapeRegExp(owned)}([/@]|\\.git$|$)`, "i").test(address.replaceAll("!", ""))
      : address.split(/[/:]/).some(is);
  return {
    names: [...names],
    is,
    isAt,
    isCopy: (path) =>
      names.size > 0 &&
      !INSTALL_RECORD.test(path) &&
      [...path.matchAll(PACKAGE_FOLDER)].some(([folder, name = ""]) =>
        folder.startsWith("/pkg/mod/") ? isAt(folder) : is(name),
      ),
  };
}
