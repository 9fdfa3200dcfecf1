import { basename } from "node:path";
import type { AgentAdapter } from "../../agents/adapter.js";
import type { Observation } from "../../trajectory/event.js";
import { changedPath, relativeTo } from "../../util/paths.js";
import type { OpenCall, OpenCalls } from "./open-calls.js";
import type { Owner } from "./owner.js";

interface Scene {
  adapter: AgentAdapter;
  calls: OpenCalls;
  workspace: string;
}

type FileEvent = Extract<Observation, { path: string }>;

const isInProcessTool = ({ command }: OpenCall) => command === undefined;

/** Places what the agent's own process did, such as a Read or Edit tool: by path, then by time. */
export function placeInProcess(event: Observation, scene: Scene): Owner {
  const { adapter, calls } = scene;
  if (event.kind === "gap") return calls.only() ?? "unplaced";
  if (adapter.shellOnly) return "harness";
  const owner = "path" in event ? placeFileEvent(event, scene) : placeConnection(event, calls);
  if (owner) return owner;
  if (!adapter.isUnknown) return "harness";
  return (event.kind !== "exit" && calls.only()) || "unplaced";
}

function placeFileEvent(event: FileEvent, { adapter, calls, workspace }: Scene): Owner | undefined {
  const mutation = event.kind !== "read" && event.kind !== "list";
  const path = changedPath(event);
  const creating = event.kind === "write" && event.directory === true;
  const named = calls.withPath(path, { mutation, creating });
  if (named) return named;
  if (adapter.isOwnFile?.(path, event.kind)) return "harness";

  const given = calls.withArgument(event.path) ?? calls.withArgument(path);
  if (given) return given;

  // Tools such as a patch or a search do not name their files in an argument of their own.
  const mentioning = calls.mentioning(basename(path));
  const inWorkspace = relativeTo(workspace, path) !== undefined;
  if (
    mentioning &&
    isInProcessTool(mentioning) &&
    mentioning.paths.length === 0 &&
    (inWorkspace || calls.mentioning(path))
  ) {
    return mentioning;
  }
  if (!inWorkspace) return undefined;
  if (mutation) return calls.only(isInProcessTool) ?? calls.only() ?? "unplaced";
  return calls.only(
    (call) =>
      isInProcessTool(call) && call.paths.length === 0 && /grep|glob|search|read/i.test(call.call.name),
  );
}

function placeConnection(event: Observation, calls: OpenCalls): Owner | undefined {
  if (event.kind !== "connect" && event.kind !== "dns") return undefined;
  const call = calls.mentioning(event.host ?? ("address" in event ? event.address : ""));
  return call && isInProcessTool(call) ? call : undefined;
}

/** Finds the call behind a persistent shell's own file access, such as a redirection, by the file's name. */
export function placeInSession(event: Observation, calls: OpenCalls): OpenCall | undefined {
  return "path" in event ? calls.mentioning(basename(event.path)) : undefined;
}

/** Places a change whose process was not seen. Time alone is not enough: it could be the user's editor. */
export function placeUnseen(event: Observation, calls: OpenCalls): Owner {
  if (!("path" in event)) {
    const naming = "host" in event && event.host ? calls.mentioning(event.host) : undefined;
    return naming ?? calls.only() ?? (event.blocked ? "unplaced" : "unknown");
  }
  const path = changedPath(event);
  const creating = event.kind === "write" && event.directory === true;
  return calls.withPath(path, { mutation: true, creating }) ?? calls.mentioning(basename(path)) ?? "unknown";
}
