import * as fc from "fast-check";
import { expect, test } from "vitest";
import { reportOf, reportsWithin } from "../../src/crew/delivery/report.ts";
import { printable } from "../../src/text/clip.ts";

const settings = { seed: 7, numRuns: 60 };
const text = fc
  .tuple(fc.string({ unit: "binary", maxLength: 30 }), fc.nat(600))
  .map(([piece, times]) => piece.repeat(times));
const run = fc
  .record({
    text,
    reason: text,
    notes: fc.array(text, { maxLength: 8 }),
    filesChanged: fc.array(text, { maxLength: 8 }),
    data: fc.option(text, { nil: undefined }),
  })
  .map((progress) => ({
    id: "crew_0123456789",
    label: "label",
    status: "failed",
    usage: { tokens: 1, cost: 0, unpriced: true },
    progress: { ...progress, model: { providerId: "p", modelId: "m" }, elapsedMs: 0 },
  }));

test("any run pages back whole, each page below Cline's cut", async () => {
  await fc.assert(
    fc.asyncProperty(run, async (one) => {
      let whole = "";
      for (let offset = 0; offset !== undefined; ) {
        const page = reportOf(one, offset);
        expect(JSON.stringify(page).length).toBeLessThan(8000);
        expect(page.nextOffset ?? Infinity).toBeGreaterThan(offset);
        whole += page.text;
        offset = page.nextOffset;
      }
      expect(whole).toBe(one.progress.text);
    }),
    settings,
  );
});

test("any runs share their room, and each says where its text was cut", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(run, { minLength: 1, maxLength: 12 }), async (runs) => {
      const reports = reportsWithin(runs, 6700);
      expect(reports.length).toBeGreaterThan(0);
      expect(JSON.stringify(reports).length).toBeLessThanOrEqual(6702);
      for (const [index, report] of reports.entries())
        expect(report.text).toBe(runs[index].progress.text.slice(0, report.nextOffset));
    }),
    settings,
  );
});

test("text for a terminal shows its escapes instead of obeying them", () => {
  expect(printable("a\x1b[2K\rb\u202ec\nd")).toBe("a\\u001b[2K\\u000db\\u202ec\nd");
});
