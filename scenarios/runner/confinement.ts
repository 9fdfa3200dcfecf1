// Keeps an attempt's agent from the user's files, from other attempts and from the programs that grade it.

import { closeSync, openSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { CaptureOptions } from "../../proxy/capture/capture.js";
import { chooseBackend } from "../../proxy/recorder/backends.js";
import type { RecordOptions } from "../../proxy/recorder/options.js";
import { findableFrom } from "../../proxy/recorder/surroundings.js";
import { canEnterViews, inView } from "../../sandbox/reference/clean-room.js";
import { ISOLATE } from "../../sandbox/reference/stub.js";
import { attempt } from "../../util/attempt.js";
import { isWithin } from "../../util/paths.js";
import { sharedLinksOf } from "../format/shared.js";
import { namedTemporaries, ownAttemptOnly, privateView, sharedCaches } from "../workspace/views.js";
import type { Stage } from "./stage.js";

interface Options extends Pick<RecordOptions, "capture" | "onWarning"> {
  /** The agent's program, with the user's flags. */
  program: string[];
  /** Set in a fork, which is confined whatever its scenario says. */
  confined?: boolean;
}

export async function confinementOf(
  stage: Stage,
  { program, capture = "auto", confined, onWarning }: Options,
): Promise<Pick<RecordOptions, "wrapCapture" | "pathToRead">> {
  const { scenario, config, env, installed, wrapCapture } = stage;
  // A container holds none of the user's files.
  if (!stage.attempt) return { wrapCapture };
  if (!confined && !wrapCapture) {
    if ("sealed" in config && config.sealed === false) return {};
    if ((await chooseBackend(capture)).backend.name === "portable" || !canEnterViews()) {
      onWarning?.("without the tracer and user namespaces, the agent can reach your files");
      return {};
    }
  }

  const { root } = stage.attempt;
  const servers = Object.values(scenario.mcpServers).map(({ command = [] }) => command);
  const sockets = confined ? [] : (scenario.allowHosts ?? []).filter(isAbsolute);
  const commands = [findableFrom(stage.workspace, program), ...servers];
  const sealed = [...stage.sealed, ...(stage.sandbox.hidden ?? [])];
  const view = [
    ...privateView(env, [...installed, ...sockets], commands),
    ...(confined ? [] : [...sharedCaches(env), ...namedTemporaries(env, commands, sealed)]),
    ...ownAttemptOnly(root),
  ];
  // `cp` gives up on a file that it cannot see, so hiding these would keep an attempt on them off the record.
  const answers = [
    scenario.folder,
    ...sharedLinksOf(scenario.folder).map(({ target }) => target),
    ...stage.sealed.filter((path) => isWithin(path, installed)),
  ];
  const files = followView(stage);
  return {
    pathToRead: (path) => (isWithin(path, [root]) ? path : files.pathTo(path)),
    wrapCapture(plain) {
      const options: CaptureOptions = {
        ...plain,
        // The process waits meanwhile. By the time that its exec is reported, a quick agent may have ended.
        beforeExec: (pid, path) => path !== ISOLATE && files.enter(pid),
        // Portable capture has only these reports.
        onCaptured(batch) {
          for (const item of batch)
            if (item.type === "event" && item.event.kind === "exec") files.enter(item.event.pid);
          plain.onCaptured(batch);
        },
      };
      return wrapCapture?.(options, view) ?? inView(view, options, answers);
    },
  };
}

/** Reaches the files that exist only in the agent's view, such as those in its /tmp, even once it has ended. */
function followView({ defer }: Stage) {
  let root: number | undefined;
  function hold(path: string): number {
    const descriptor = openSync(path, "r");
    defer(() => closeSync(descriptor));
    return descriptor;
  }
  return {
    /** Takes hold of this process's view, unless one is held already. Returns whether one is. */
    enter(pid: number | null): boolean {
      root ??= attempt(() => {
        hold(`/proc/${pid}/ns/mnt`);
        return hold(`/proc/${pid}/root`);
      });
      return root !== undefined;
    },
    pathTo: (path: string) => (root === undefined ? undefined : `/proc/self/fd/${root}${path}`),
  };
}
