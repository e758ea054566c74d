// Pages name each other and the source, and both move.
import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/world.ts";

const PAGES = globSync(["*.md", "docs/*.md"], { cwd: ROOT });
/** Files of the reader's own project in examples, and a pattern. */
const EXAMPLE_PATHS = ["src/old.ts", "src/split.js", "test/releases/COMMIT"];

const read = (page) => readFileSync(join(ROOT, page), "utf8");
const withoutCodeBlocks = (text) => text.replace(/^```[\s\S]*?^```/gm, "");
const anchorsOf = (page) =>
  [...withoutCodeBlocks(read(page)).matchAll(/^#+ (.+)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

function deadEnds(page, text = read(page)) {
  const prose = withoutCodeBlocks(text);
  const links = [...prose.matchAll(/\]\((?!https?:)(([^)#]*)(?:#([^)]+))?)\)/g)].filter(([, , file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  const paths = [...prose.matchAll(/(?<=[` ])((?:src|test|scripts|bench)\/[\w./-]*)(?=[` ])/g)].filter(
    ([, path]) => !EXAMPLE_PATHS.includes(path) && !existsSync(join(ROOT, path)),
  );
  return [...links, ...paths].map(([, name]) => name);
}

test.each(PAGES)("every link, anchor and source path in %s exists", (page) => {
  expect(deadEnds(page)).toEqual([]);
});

test("a missing page, anchor or path is noticed", () => {
  const text =
    "[a](gone.md) [b](guard.md#gone) [c](#gone) [d](guard.md#trust) `src/gone.ts` `npm test -- test/gone` `src/`";
  expect(deadEnds("docs/tools.md", text)).toEqual(["gone.md", "guard.md#gone", "#gone", "src/gone.ts", "test/gone"]);
});

test("the README leads to every page", () => {
  const unlisted = PAGES.filter((page) => page !== "README.md" && !read("README.md").includes(`](${page})`));
  expect(unlisted).toEqual([]);
});
