// Bundles the viewer into one script and one stylesheet, which the server and the HTML export both inline.
import { join } from "node:path";
import { build } from "vite";
import { root } from "./sources.mjs";

await build({
  root: join(root, "viewer/app"),
  configFile: false,
  logLevel: "warn",
  resolve: {
    // The package's `module` field names a file that it does not ship.
    alias: { "@xterm/headless": "@xterm/headless/lib-headless/xterm-headless.mjs" },
    // For a browser, the Markdown parser decodes entities through innerHTML, which the page forbids.
    conditions: ["worker", "module", "browser", "production"],
  },
  // A test runner's NODE_ENV must not turn this into a development build.
  define: { "process.env.NODE_ENV": '"production"' },
  oxc: { jsx: { development: false } },
  build: {
    outDir: join(root, "dist/viewer/app"),
    emptyOutDir: true,
    target: "baseline-widely-available",
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    cssCodeSplit: false,
    modulePreload: false,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 2000,
    license: { fileName: "licenses.md" },
    rolldownOptions: {
      input: join(root, "viewer/app/main.tsx"),
      // Shared modules import Node's, for functions that the app does not call.
      external: [/^node:/],
      treeshake: { moduleSideEffects: "no-external" },
      checks: { moduleLevelDirective: false, pluginTimings: false },
      output: { entryFileNames: "app.js", assetFileNames: "app[extname]" },
    },
  },
});
