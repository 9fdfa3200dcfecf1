import type { Containers } from "../../../agents/adapter.js";
import type { CaptureBackend } from "../capture.js";
import { createContainers } from "./containers.js";
import { startShim } from "./shim.js";

/** A back end that also records what the agent runs in the containers that it starts. */
export function withContainers(backend: CaptureBackend, { runtime, using }: Containers): CaptureBackend {
  return {
    ...backend,
    async start(options) {
      const { handle, sessions } = createContainers(runtime, options);
      const shim = await startShim(options.scratch, runtime, async (request, print) => {
        // The agent's own events come first, so that its process is known.
        await capture.flush();
        return handle(request, print);
      });
      const capture = await backend.start({ ...options, ...using(shim.program, options) });
      const everywhere = (order: "pause" | "resume" | "kill") => () => {
        for (const each of [capture, ...sessions]) each[order]();
      };
      return {
        ...capture,
        pause: everywhere("pause"),
        resume: everywhere("resume"),
        kill: everywhere("kill"),
        async close() {
          shim.close();
          // These are commands that the agent stopped waiting for.
          for (const session of sessions) session.kill();
          await Promise.all([...sessions].map(({ exited }) => exited));
          return capture.close();
        },
      };
    },
  };
}
