import assert from "node:assert/strict";
import { test } from "node:test";
import { warnings } from "../src/log.ts";
import { parsePort } from "../src/port.ts";

test("reads a number", () => {
  assert.equal(parsePort("3000"), 3000);
});

test("reports other text and falls back", () => {
  assert.equal(parsePort("http"), 8080);
  assert.equal(warnings.length, 1);
});
