import assert from "node:assert/strict";
import { test } from "node:test";
import { toQuery } from "../src/query.ts";

test("joins pairs", () => {
  assert.equal(toQuery({ page: 2, sort: "name" }), "page=2&sort=name");
});

test("encodes, and drops only undefined", () => {
  assert.equal(toQuery({ "a&b": "x y", gone: undefined, zero: 0 }), "a%26b=x%20y&zero=0");
});
