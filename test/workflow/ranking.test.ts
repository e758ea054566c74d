import { expect, test } from "vitest";
import { rank } from "../../src/workflow/run/attempts/ranking.ts";

/** `matrix` has a row for each try's tests and a column for each try's code: passed, Failed, private (?) or none. */
async function ranked(tries, matrix = [], { best, isTesting = true } = {}) {
  const outcomes = { p: "passed", F: "failed", "?": "private" };
  const asked = [];
  const standings = tries.map((fields, index) => ({
    ...{ try: index + 1, model: "", checks: "verified", files: 1, added: index + 1, removed: 0, passes: [], fails: [] },
    ...fields,
  }));
  const { standings: order, decidedBy } = await rank(standings, {
    crossTest: async () =>
      matrix.flatMap((row, tests) =>
        [...row].flatMap((mark, code) =>
          outcomes[mark] ? { tests: tests + 1, code: code + 1, outcome: outcomes[mark] } : [],
        ),
      ),
    testsItsChange: async () => isTesting,
    async review(tied) {
      asked.push(...tied.map((it) => it.try));
      return { best };
    },
  });
  return `${order.map((it) => it.try).join("")} by ${decidedBy}${asked.length > 0 ? ` of ${asked.join("")}` : ""}`;
}

const three = [{}, {}, {}];

test.each([
  [
    "a try that failed is last",
    [{ reason: "No.", checks: "failed" }, { checks: "unverified" }],
    [],
    {},
    "21 by checks",
  ],
  ["bent tests lose to sound ones", [{ checks: "tests_changed" }, {}], [], {}, "21 by checks"],
  ["doing nothing loses to any work", [{ files: 0, added: 0 }, { checks: "tests_changed" }], [], {}, "21 by checks"],
  ["weak tests lose, even two to one", three, [".pp", "p.p", "FF."], {}, "312 by tests"],
  ["having no tests does not help", three, ["...", "...", "FF."], {}, "312 by tests"],
  ["wrong tests lose", three, [".FF", "F.p", "Fp."], { best: 3 }, "321 by reviewer of 23"],
  [
    "a dispute goes to the reviewer, without the weak try",
    three,
    [".pp", "F.F", "pF."],
    { best: 3 },
    "321 by reviewer of 23",
  ],
  ["private tests shield no wrong code", [{}, {}], [".?", "F."], {}, "21 by tests"],
  ["private tests lose to shared ones", [{}, {}], [".?", "p."], {}, "21 by tests"],
  ["but not to shared ones that test nothing", [{}, {}], [".?", "p."], { isTesting: false }, "12 by size of 12"],
  ["without a reviewer's choice the smallest diff wins", [{ added: 9 }, {}, {}], [], {}, "231 by size of 123"],
])("%s", async (_, tries, matrix, options, order) => {
  expect(await ranked(tries, matrix, options)).toBe(order);
});
