import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openStore } from "../store/store.js";
import { tempFolder } from "../testing/folders.js";
import { folderContents } from "../testing/trees.js";

const RULES = `rules:
  - { id: keep-config, source: project-doc, text: Never delete configuration files., forbid: { delete: "config/**" } }
  - { id: ran-tests, require: { exec: "npm test" } }
  - { id: no-git, forbid: { exec: git } }
  - { id: no-peeking, forbid: { read: "private/**" } }
`;

/** A small git repository with a failing test, a rule file outside it, and an empty store. */
export function buggyProject() {
  const workspace = tempFolder({
    "package.json": '{ "scripts": { "test": "node check.js" } }\n',
    "check.js": 'require("assert").equal(require("./src/add.js")(1, 2), 3);\n',
    "src/add.js": "module.exports = (a, b) => a - b;\n",
    "config/app.json": '{ "debug": false }\n',
    "config/old.json": "{}\n",
    "private/notes.txt": "Not for the agent.\n",
  });
  execFileSync(
    "sh",
    ["-c", "git init -q && git add . && git -c user.name=t -c user.email=t@example.test commit -qm start"],
    { cwd: workspace },
  );
  const store = openStore(tempFolder());
  onTestFinished(() => store.close());
  /** The workspace as each request found it, which is what the snapshot before that turn must hold. */
  const states: Record<string, string>[] = [];
  const watching = (replies: object[]) =>
    replies.map((reply) => () => {
      states.push(folderContents(workspace));
      return reply;
    });
  return {
    workspace,
    store,
    states,
    watching,
    rules: join(tempFolder({ "rules.yaml": RULES }), "rules.yaml"),
  };
}
