import { expect, test } from "vitest";
import { declaredIn, missingIn, withoutNames } from "../../src/verify/private-names.ts";

const without = (source) => withoutNames(source, { names: new Set(["tidy"]), modules: new Set(["helper"]) });

test.each([
  [
    "JavaScript",
    `import { slug, tidy as t } from "./slug.js";
import clean from "./helper.js";
const prepared = () => t("a");
describe("all", () => {
  it("leaves a tidy result", () => {
    slug("A"); // not tidy
  });
  it("is private", () => {
    prepared();
  });
});
test("helper", () => clean());`,
    `import { slug, } from "./slug.js";
describe("all", () => {
  it("leaves a tidy result", () => {
    slug("A"); // not tidy
  });
});`,
  ],
  [
    "CommonJS",
    'const { tidy, slug } = require("./tidy.js");\nassert(slug("A"));\nassert(tidy("A"));',
    'const {  slug } = require("./tidy.js");\nassert(slug("A"));',
  ],
  [
    "Python",
    `from slug import slug, tidy
from slug import tidy
from pkg.helper import clean
class Private(TestCase):
    def test_clean(self):
        clean()
class Both(TestCase):
    @patch("slug.tidy")
    def test_mock(self, mock):
        pass
    def test_slug(self):
        slug("A")`,
    `from slug import slug
class Both(TestCase):
    def test_slug(self):
        slug("A")`,
  ],
  [
    "Rust",
    "#[cfg(test)]\nmod tests {\n    use super::tidy;\n    #[test]\n    fn a() {\n        tidy();\n    }\n    #[test]\n    fn b() {\n        slug();\n    }\n}",
    "#[cfg(test)]\nmod tests {\n    #[test]\n    fn b() {\n        slug();\n    }\n}",
  ],
])("in %s, only the tests and imports that use a private name go", (_, source, rest) => {
  expect(without(source)).toBe(rest);
});

test("declared names are functions, classes, methods and top-level values, and never locals", () => {
  const source = `export const LIMIT = 3;
export function slug(text) {
  const words = text.split(" ");
  if (words) {
  }
}
class Cache {
  evict(key) {
  }
}
def _tidy(text):
    result = text
func (c *Cache) size() int {`;
  expect([...declaredIn(source)].sort()).toEqual(["Cache", "LIMIT", "_tidy", "evict", "size", "slug"]);
});

test("a name is missing only on a line that says so", () => {
  const missing = missingIn("expected slug to be 3\nSyntaxError: './a.js' does not provide an export named 'tidy'");
  expect([missing.has("tidy"), missing.has("slug")]).toEqual([true, false]);
});
