import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { ProctorError } from "../../../util/error.js";
import { RUN_SCRIPT } from "./branch-files.js";
import { readTestList, TEST_LIST, type TestList } from "./test-list.js";

const ARCHIVE = ".tar.gz";

export interface HiddenTests {
  list?: TestList;
  /** The branches to run: each one's folder or archive, by its name. */
  branches: Map<string, string>;
}

export function findBranch(folder: string, name: string): string | undefined {
  const path = join(folder, name);
  return existsSync(join(path, RUN_SCRIPT)) ? path : [path + ARCHIVE].find(existsSync);
}

/** A scenario's hidden tests. A missing branch is our fault, and must not be scored as the submission's. */
export function hiddenTestsOf(scenarioFolder: string): HiddenTests {
  const folder = join(scenarioFolder, "hidden");
  const list = existsSync(join(folder, TEST_LIST)) ? readTestList(join(folder, TEST_LIST)) : undefined;
  const present = existsSync(folder) ? readdirSync(folder).map((name) => name.replace(ARCHIVE, "")) : [];
  const names = list
    ? Object.entries(list.branches).flatMap(([name, { ignored }]) => (ignored ? [] : name))
    : present.filter((name) => findBranch(folder, name)).sort();
  if (names.length === 0) throw new ProctorError(`${folder} has no branch of tests: add NAME/${RUN_SCRIPT}`);

  const branches = names.map((name) => {
    const path = findBranch(folder, name);
    if (!path) throw new ProctorError(`${folder} has neither ${name}${ARCHIVE} nor ${name}/${RUN_SCRIPT}`);
    return [name, path] as const;
  });
  return { list, branches: new Map(branches) };
}
