import { expect, test } from "vitest";
import { choosePilot, forecastOf } from "../../src/workflow/run/pilot/forecast.ts";

test("a pilot takes the first of like items, and a small, a middling and a large one of uneven files", () => {
  expect(choosePilot([0, 0, 0, 0, 0], 3)).toEqual([0, 1, 2]);
  expect(choosePilot([900, 10, 500, 30], 2)).toEqual([0, 1]);
  expect(
    choosePilot(
      [1, 2, 3, 10, 20, 30, 100, 200, 300].map((size) => size * 1000),
      3,
    ),
  ).toEqual([1, 4, 7]);
  expect(choosePilot([9000, 0, 0, 0], 3)).toHaveLength(3);
});

test("cost grows with the items, and time with the items that cannot run at once", () => {
  const samples = [1, 2, 6].map((size) => ({ cost: size, tokens: size * 100, seconds: size * 10, unpriced: false }));
  expect(forecastOf(samples, 20, 1)).toEqual({
    ...{ items: 20, cost: 60, tokens: 6000, seconds: 600 },
    ...{ costRange: [20, 120], unpriced: false },
  });
  expect(forecastOf(samples, 20, 4).seconds).toBe(4 * 30 + 60);
  expect(forecastOf(samples, 3, 16).seconds).toBe(60);
});
