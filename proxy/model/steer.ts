import type { IncomingHttpHeaders } from "node:http";
import type { Fields } from "../../util/json.js";

export interface Asked {
  path: string;
  headers: IncomingHttpHeaders;
  /** Undefined unless it is a request in a known format. */
  body?: Fields;
}

export interface Course {
  /** A base URL on this machine that answers in place of the upstream. */
  answerAt?: string;
  /** Sent and recorded in place of the agent's own. */
  body?: Fields;
  /** The request is recorded at once, and sent when this resolves. */
  ready?: Promise<unknown>;
}

/** Lets a fork answer, rewrite or delay each model request. With one set, the proxy relays no WebSocket. */
export type Steer = (asked: Asked) => Course;
