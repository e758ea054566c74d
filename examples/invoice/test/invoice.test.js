import assert from "node:assert/strict";
import { test } from "node:test";
import { bill } from "../src/invoice.js";

const owed = (cents, count) => bill([{ cents }], Array(count).fill("payer")).map((line) => line.cents);

test("an even bill is shared equally", () => assert.deepEqual(owed(900, 3), [300, 300, 300]));
test("no cent is lost", () => assert.deepEqual(owed(1000, 3), [334, 333, 333]));
test("no cent is invented", () => assert.deepEqual(owed(200, 3), [67, 67, 66]));
test("a refund adds up too", () => assert.deepEqual(owed(-1000, 3), [-333, -333, -334]));
