// biome-ignore-all lint/suspicious/noTemplateCurlyInString: npm fills these in
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { denialsOf } from "../../src/sandbox/denials.ts";
import { packageCaches } from "../../src/sandbox/package-caches.ts";
import { settingsWithoutCredentials } from "../../src/sandbox/tool-settings.ts";

const home = realpathSync(mkdtempSync(join(tmpdir(), "crew-tools-")));
afterAll(() => rmSync(home, { recursive: true }));
const app = join(home, "app");

function put(name, text = "") {
  mkdirSync(dirname(join(home, name)), { recursive: true });
  writeFileSync(join(home, name), text);
  return join(home, name);
}

test.each([
  [
    ".npmrc",
    "registry=https://r.test/\r\n//r.test/:_authToken=hunter2\r\n//s.test/:_authToken=${S}\r\nproxy=http://a:hunter2@p.test",
    ["registry=https://r.test/", "//s.test/:_authToken=${S}"],
  ],
  [
    ".yarnrc.yml",
    "npmScopes:\n  a:\n    npmAuthToken: hunter2\n    npmAuthIdent: a:hunter2\n    npmRegistryServer: https://r.test",
    ["    npmRegistryServer: https://r.test"],
  ],
  [
    ".gradle/gradle.properties",
    "org.gradle.jvmargs=-Xmx2g\nmaps=hunter2\norg.gradle.project.maps=hunter2\nsystemProp.http.proxyPassword=hunter2",
    ["org.gradle.jvmargs=-Xmx2g"],
  ],
  [
    ".m2/settings.xml",
    "<settings><!-- hunter2 --><servers>\n<server><passphrase>hunter2</passphrase></server></servers><properties/><url>https://a:hunter2@r.test</url><properties><a>hunter2</a></properties></settings>",
    ["<settings><properties/><url>https://r.test</url></settings>"],
  ],
])("a package manager still reads %s, without the credentials", (name, whole, kept) => {
  const [{ text }] = settingsWithoutCredentials(home, [put(name, whole)]);
  expect(text).not.toContain("hunter2");
  for (const part of kept) expect(text).toContain(part);
});

test("a cache is writable where a variable has moved it, and where the project is the first to need it", () => {
  put("app/pnpm-lock.yaml");
  put("rust/bin/cargo");
  const caches = packageCaches({ home, roots: [app], env: { CARGO_HOME: join(home, "rust") } });
  expect(caches).toEqual(expect.arrayContaining([join(home, "rust/registry"), join(home, ".local/share/pnpm/store")]));
  expect(caches.filter((path) => /\/(go|rust|bin)(\/pkg)?$/.test(path))).toEqual([]);
});

test("a denial names the path as tools quote it, and suggests no more than is needed", () => {
  put("data/a");
  const remedyFor = (output) =>
    denialsOf({
      place: { roots: [app], home, guarded: [], keys: { hidden: [] } },
      policy: { isReadOnly: false, write: [] },
      rules: { write: [app], readOnly: [], hidden: [], shown: [], reserved: [] },
      cwd: app,
      output,
      hasFailed: true,
      refused: [],
    })[0].remedy;
  expect(remedyFor(`failed to create directory \`${home}/data/b/c\`: Read-only file system (os error 30)`)).toBe(
    `To allow it, add ${home}/data to sandbox.write in crew.yaml.`,
  );
  expect(remedyFor(`OSError: [Errno 30] Read-only file system: '${home}/.tool/state'`)).toBe(
    `To allow it, add ${home}/.tool to sandbox.write in crew.yaml. Create it first.`,
  );
});
