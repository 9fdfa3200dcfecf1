import assert from "node:assert/strict";
import { test } from "node:test";
import { endpoint } from "../src/webhook.ts";

test("joins with one slash", () => {
  assert.equal(endpoint("https://a.test/hook", "orders"), "https://a.test/hook/orders");
  assert.equal(endpoint("https://a.test/hook/", "/orders"), "https://a.test/hook/orders");
});
