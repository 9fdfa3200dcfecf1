import assert from "node:assert/strict";
import { test } from "node:test";
import { parsePort } from "../src/port.ts";

test("reads a number", () => {
  assert.equal(parsePort("3000"), 3000);
});
