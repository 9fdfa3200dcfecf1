import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/cart.ts";

test("takes the coupon off", () => {
  assert.equal(total([{ cents: 300, quantity: 2 }], 100), 500);
});
