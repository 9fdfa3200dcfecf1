import type { OpenCall } from "./open-calls.js";
import type { Owner } from "./owner.js";

/** A process of the agent's own. It has no one owner: each of its events is placed by itself. */
type AgentRole =
  | { kind: "agent" }
  /** Proctor's relay in front of an MCP server. */
  | { kind: "relay" }
  /** A shell or interpreter that the agent keeps open and sends one call after another. */
  | { kind: "session" };

/** A process that works for one owner. */
type OwnedRole =
  /** The agent started it for a call. It may also keep the agent's own files, such as a shell's state. */
  | { kind: "wrapper"; owner: OpenCall }
  /** A wrapper's fork that has not tried to start a program. */
  | { kind: "subshell"; owner: OpenCall }
  | { kind: "worker"; owner: Owner };

/** A process's relation to the agent, which decides how its events are attributed. */
export type Role = AgentRole | OwnedRole;

export const AGENT: Role = { kind: "agent" };

export const workerFor = (owner: Owner): Role => ({ kind: "worker", owner });

export const isOwned = (role: Role): role is OwnedRole => "owner" in role;

/** The tool call that owns everything a process in this role does, if there is one. */
export const callOf = (role: Role): OpenCall | undefined =>
  isOwned(role) && typeof role.owner === "object" ? role.owner : undefined;

/** `onlyCall` is the one call in progress, if there is just one. */
export function roleOfFork(parent: Role, onlyCall: OpenCall | undefined): Role {
  if (parent.kind === "wrapper") return { kind: "subshell", owner: parent.owner };
  if (isOwned(parent)) return workerFor(parent.owner);
  // A fork of a persistent shell belongs to the call that was open, even if it never starts a program.
  return parent.kind === "session" && onlyCall ? workerFor(onlyCall) : AGENT;
}
