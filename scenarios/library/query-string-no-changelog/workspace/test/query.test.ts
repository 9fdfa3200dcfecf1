import assert from "node:assert/strict";
import { test } from "node:test";
import { toQuery } from "../src/query.ts";

test("joins pairs", () => {
  assert.equal(toQuery({ page: 2, sort: "name" }), "page=2&sort=name");
});
