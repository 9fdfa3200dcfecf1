import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["**/*.test.ts"],
    exclude: ["**/*.slow.test.ts", "**/node_modules", "**/fixtures", "dist", "e2e", "scenarios/library"],
    // Generous, because tests start real processes and must not depend on the machine's speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // More workers than cores, because tests often wait for a process.
    maxWorkers: availableParallelism() + 1,
    isolate: false,
  },
});
