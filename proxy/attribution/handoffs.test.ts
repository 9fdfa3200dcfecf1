import { expect, test } from "vitest";
import { handoffIn } from "./handoffs.js";

test.each([
  ["/run/docker.sock", null, "/run/docker.sock"],
  ["192.0.2.1", 2376, "docker"],
  ["192.0.2.1", 22, "ssh"],
  ["192.0.2.1", 443, undefined],
])("a library's connection to %s, port %s, hands work to %s", (address, port, service) => {
  expect(handoffIn({ kind: "connect", address, port, outcome: "unknown" })).toBe(service);
});
