import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // Slow tests stand beside their code, and run here so that `npm test` stays quick.
    include: ["e2e/*.e2e.ts", "**/*.slow.test.ts"],
    exclude: ["**/node_modules", "e2e/.tools"],
    testTimeout: 300_000,
    hookTimeout: 300_000,
    maxWorkers: 2,
  },
});
