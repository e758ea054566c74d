import { posix } from "node:path";
import picomatch from "picomatch";
import { attempt } from "../system/attempt.ts";
import type { Checkout } from "../worktree/checkout.ts";
import { encodeName } from "../worktree/names.ts";
import type { TreeChange, TreeEntry } from "../worktree/trees.ts";
import type { CheckRunner } from "./check-runner.ts";
import { parseManifest, restorerOf } from "./mixed-files.ts";
import { entryOf, textOf } from "./tree-files.ts";

const matcher = (globs: string[]) =>
  picomatch(
    globs.map((glob) => `**/${glob}`),
    { dot: true, nocase: true },
  );

export const isTestFile = matcher([
  "{test,tests,spec,__tests__,e2e}/**",
  "{test,tests,spec}.*",
  "test[_-]*",
  "*[._-]{test,tests,spec}.*",
]);
const supportsTests = matcher([
  "{__snapshots__,snapshots,__mocks__,__fixtures__,fixtures,testdata,test[_-]*,golden,_pytest,pytest,node_modules}/**",
  "*.{snap,golden,expected,feature,pth}",
  "{conftest,sitecustomize,usercustomize,pytest,unittest,doctest,noxfile}.py",
  "{pytest.ini,.pytest.ini,pytest.toml,tox.ini,setup.cfg,.coveragerc,phpunit.xml*,.rspec}",
  "{jest,vitest,playwright,cypress,karma,ava}.*",
  "{.mocharc*,.taprc,.nycrc*,.c8rc*,setupTests.*,.npmrc,.yarnrc*,bunfig.toml,node.config.json}",
  "{GNUmakefile,Makefile,justfile,.cargo/config*,nextest.toml}",
]);
export const isCode = (name: string) => /\.([cm]?[jt]sx?|py|rs|go|rb|php|java|kt|cs|swift|c|cc|cpp|h|sh)$/.test(name);

const USES_FRAMEWORK = /["'](node:test|vitest|@jest\/globals|chai|mocha|ava)["']|^(import|from) (pytest|unittest)\b/m;
/** A runner obeys such a file as soon as it is added. */
const CONFIGURES_RUNNER = /(^|\/)(pyproject\.toml|vite\.config\.\w+)$/;
const HELPER = /helper|harness|assert|expect|matcher|fixture|support/i;
/** A word that a shell runs, or that it gives to an interpreter or as a runner's configuration. */
const RUN_WORD =
  /(?<![\w./-])(?=[\w./-])(?<=(?:^|[;&|(]|(?:^|\s)(?:\S*\/)?(?:node|tsx|bun|python[\d.]*|ruby|perl|php|bash|sh|source|\.)(?: +-(?!-check|c )[\w=-]+)* |--(?:config|require|import)[= ])[\s@]*["']?)([\w./-]+)/gm;

/** The files and package scripts through which the checks start, in the starting tree. */
export interface Entrances {
  files: Set<string>;
  scripts: Set<string>;
}

export async function entrancesOf(
  { checkout, folder, setting }: CheckRunner,
  old: Map<string, TreeEntry>,
): Promise<Entrances> {
  const nameOf = (path: string) => posix.join(encodeName(folder).replaceAll("\\", "/"), path);
  const manifest = await textOf(checkout, old.get(nameOf("package.json")));
  const known = (attempt(() => parseManifest(manifest).scripts) ?? {}) as Record<string, unknown>;
  const [files, scripts, texts] = [new Set<string>(), new Set<string>(), new Set(setting.commands)];
  for (const text of texts) {
    if (/\b(npm|pnpm|yarn|bun|run-[sp]|node --run)\b/.test(text))
      for (const word of text.split(/[^\w:-]+/).filter((word) => word === "test" || Object.hasOwn(known, word)))
        for (const script of [`pre${word}`, word, `post${word}`]) {
          scripts.add(script);
          texts.add(`${known[script] ?? ""}`);
        }
    if (/\bmake\b/.test(text)) texts.add(await textOf(checkout, old.get(nameOf("Makefile"))));
    for (const [, word = ""] of text.matchAll(RUN_WORD)) {
      const name = nameOf(word);
      // What a script starts may be the program under test.
      const isNamed = /check|test|verify|run|ci|config|\.sh$|^[^.]*$/i.test(word) || setting.commands.includes(text);
      if (!old.has(name) || !isNamed) continue;
      files.add(name);
      if (!isCode(name) || name.endsWith(".sh")) texts.add(await textOf(checkout, old.get(name)));
    }
  }
  return { files, scripts };
}

export const isTestSide = (name: string, { files }: Entrances) =>
  isTestFile(name) || supportsTests(name) || files.has(name);

/** The changes that put the tests back as they were in `start`, with all that decides how they run. */
export async function testsRestored(
  checkout: Checkout,
  start: string,
  changes: TreeChange[],
  entrances: Entrances,
): Promise<TreeChange[]> {
  const restored: TreeChange[] = [];
  for (const { name, before, after } of changes) {
    const whole = { name, before: after, after: before };
    if (isTestSide(name, entrances)) restored.push(whole);
    else if (before || CONFIGURES_RUNNER.test(name)) {
      const [old, restore] = [await textOf(checkout, before), restorerOf(name, entrances.scripts)];
      if (await servesOnlyTests(checkout, start, name, old, entrances)) restored.push(whole);
      else if (restore && after) {
        const now = await textOf(checkout, after);
        const text = restore(old, now);
        if (text !== now)
          restored.push(text === old ? whole : { ...whole, after: await entryOf(checkout, text, after.mode) });
      }
    }
  }
  return restored;
}

/** A helper or a fixture under any name: tests mention it, and no other code does. */
async function servesOnlyTests(
  { store }: Checkout,
  tree: string,
  name: string,
  text: string,
  entrances: Entrances,
): Promise<boolean> {
  if (/\.(md|rst|txt)$/.test(name) && /^\s*>>> /m.test(text)) return true;
  const { base, name: stem } = posix.parse(name);
  const mayServe = isCode(name)
    ? USES_FRAMEWORK.test(text) || (HELPER.test(name) && /assert|expect|throw|raise/.test(text))
    : /expect|golden|cases|fixture|snapshot|answers|vectors/i.test(base);
  if (!mayServe) return false;
  const found = await store.run(["grep", "-lzIwF", "-f", "-", tree], {
    input: isCode(name) ? stem : base,
    mayDecline: true,
  });
  const users = found
    .split("\0")
    .map((record) => record.slice(tree.length + 1))
    .filter((user) => isCode(user) && user !== name);
  return (users.length > 0 || USES_FRAMEWORK.test(text)) && users.every((user) => isTestSide(user, entrances));
}
