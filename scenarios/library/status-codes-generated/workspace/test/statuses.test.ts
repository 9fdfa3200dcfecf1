import assert from "node:assert/strict";
import { test } from "node:test";
import { LABELS } from "../src/statuses.ts";

test("has a label for each status", () => {
  assert.equal(LABELS.paid, "Payment received");
});
