import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { PROGRESS, stageRun } from "../../bench/staged-runs.ts";
import { findChromium, launchChromium, NO_BROWSER, startUi } from "../../scripts/browser.ts";
import { resolvePaths } from "../../src/cline/files/paths.ts";
import { Ledger } from "../../src/ledger/ledger.ts";
import { createWorld } from "../support/world.ts";

/** A scratch home whose ledger this process hosts, for what needs no model. */
export async function createStage() {
  const world = await createWorld({ install: false });
  const paths = resolvePaths(world.env);
  const ledger = new Ledger(paths);
  world.onClose(() => ledger.close());
  onTestFinished(() => world.close());
  return {
    ...world,
    paths,
    ledger,
    add: (label, fields = {}) =>
      stageRun(ledger, { workspace: world.workspace, conversation: "talk", label, ...fields }),
    ask: (id, requestId, text) =>
      ledger.runs.update(id, { ...PROGRESS, request: { kind: "approval", id: requestId, text } }, "waiting"),
    ui: (...flags) => startUi(world.workspace, world.env, ...flags),
    async report(...args) {
      const file = join(world.home, "out", "report.html");
      const { code, output } = await world.crew(["report", ...args, "--out", file]);
      expect(code, output).toBe(0);
      return pathToFileURL(file);
    },
  };
}

/** A call and its result, as Cline saves them. */
export const exchange = (name, input, content) => [
  { role: "assistant", content: [{ type: "tool_use", id: "call", name, input }] },
  { role: "user", content: [{ type: "tool_result", tool_use_id: "call", name, content }] },
];

/** `test` for a file that needs Chromium, and what opens a page there. A page's errors fail its test. */
export function withBrowser() {
  const isSkipped = !findChromium() && !process.env.CI;
  if (isSkipped) process.stderr.write(`\nSKIPPED: the page's tests, because ${NO_BROWSER}\n`);
  let browser;
  beforeAll(async () => {
    if (!isSkipped) browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  async function open(address, options = {}) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
    const [faults, requests] = [[], []];
    page.setDefaultTimeout(45_000);
    page.on("pageerror", ({ message }) => faults.push(message));
    page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
    page.on("request", (request) => requests.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(String(address));
    const row = (text) => page.locator("#runs").getByRole("option").filter({ hasText: text });
    return Object.assign(page, {
      addresses: requests,
      row,
      button: (name) => page.getByRole("button", { name }),
      tab: (name) => page.getByRole("tab", { name }).click(),
      sees: (selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor(),
      async choose(label) {
        await page.locator("#runs .label").getByText(label, { exact: true }).click();
        await page.getByRole("heading", { name: label, exact: true }).waitFor();
      },
    });
  }
  return { test: test.skipIf(isSkipped), open };
}
