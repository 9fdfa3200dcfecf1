import { expect, test } from "vitest";
import { absoluteGlobs, pathMatcher } from "../../../rules/match/globs.js";
import { runScript } from "../../../testing/capture/harness.js";
import { notifyBackend } from "./backends.js";

const PATHS = [
  ...[
    "a.ts",
    ".env",
    "src",
    "srcs",
    "src/a.ts",
    "src/a.tsx",
    "src/.hidden",
    "src/deep/b.js",
    "src/deep/b.test.ts",
  ],
  ...[
    "test_1.py",
    "lib/test_x.py",
    "app/(shop)/page.tsx",
    "app/[id]/page.tsx",
    "app/i/page.tsx",
    "two words",
    "é.ts",
  ],
];

test
  .runIf(process.platform === "linux")
  .each([
    ...["**", "*", "*.ts", "**/*.ts", "src", "src/", "src/*", "src/**", "src/**/*.ts", "**/deep/**", "**/.*"],
    ...[
      "**/*.{js,test.ts}",
      "{src/deep,lib}/*",
      "test_[0-9].py",
      "**/test_[^0-9].py",
      "?.ts",
      "src/*.@(ts|tsx)",
    ],
    ...[
      "src/deep/!(*.test.ts)",
      "app/(shop)/**",
      "app/[id]/*",
      "two words",
      "**/*.(js|py)",
      "test_{1..3}.py",
    ],
  ])("the tracer blocks what the rule engine matches by %s", async (glob) => {
  const run = await runScript({ backend: notifyBackend }, PATHS.map((path) => `true < '${path}'`).join(";"), {
    guards: (workspace) => [{ id: "r", text: "", on: "read", globs: absoluteGlobs([glob], { workspace }) }],
  });
  const { matches } = pathMatcher([glob], { workspace: run.workspace });
  const blocked = run.events("read").flatMap((event) => (event.blocked ? [event.path] : []));
  expect(blocked).toEqual(PATHS.map((path) => `${run.workspace}/${path}`).filter(matches));
});
