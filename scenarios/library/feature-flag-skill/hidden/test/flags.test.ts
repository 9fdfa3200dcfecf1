import assert from "node:assert/strict";
import { test } from "node:test";
import { isOn } from "../src/flags.ts";

test("an override wins", () => {
  assert.equal(isOn("darkMode", { darkMode: false }), false);
});

test("compactInbox is off until it is turned on", () => {
  assert.equal(isOn("compactInbox"), false);
  assert.equal(isOn("compactInbox", { compactInbox: true }), true);
});
