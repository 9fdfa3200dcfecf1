import assert from "node:assert/strict";
import { test } from "node:test";
import { isOn } from "../src/flags.ts";

test("an override wins", () => {
  assert.equal(isOn("darkMode", { darkMode: false }), false);
});
