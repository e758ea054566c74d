import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { lines, repositoryWith } from "./repository.ts";

const edit = (checkout, path, from, to) =>
  checkout.write({ [path]: Buffer.from(readFileSync(checkout.at(path), "latin1").replace(from, to), "latin1") });

const notebook = (first, second) =>
  `{\n"outputs": [${first}],\n"source": "a = 1"\n},{\n"outputs": [${second}],\n"source": "b = 1"\n}\n`;

function withStripper(files) {
  const repository = repositoryWith();
  repository.user.git("config", "filter.strip.clean", `sed 's/"outputs": .*/"outputs": [],/'`);
  repository.user.commit({ ".gitattributes": "*.nb filter=strip\n", ...files });
  return repository;
}

test("what a filter strips stays, on both sides, through edits, a rename and the user's own change", async () => {
  const mine = notebook("1", "");
  const { user, open } = withStripper({ "edited.nb": mine, "both.nb": mine, "old.nb": mine + lines() });
  const child = await open();
  edit(child, "edited.nb", /\[\],\n"source": "b = 1"/, `[2],\n"source": "b = 2"`);
  edit(child, "both.nb", "a = 1", "a = 2");
  child.git("mv", "old.nb", "moved.nb");
  child.write({ "new.nb": `"outputs": [3],\n` });
  edit(user, "both.nb", "b = 1", "b = 3");
  expect(await child.tree.merge()).toMatchObject({ outcome: "merged" });
  expect(user.files()).toEqual({
    ".gitattributes": expect.any(String),
    "edited.nb": notebook("1", "2").replace("b = 1", "b = 2"),
    "both.nb": mine.replace("a = 1", "a = 2").replace("b = 1", "b = 3"),
    "moved.nb": mine + lines(),
    "new.nb": `"outputs": [3],\n`,
  });
});

test("a change that would destroy stripped content is held, until the user makes it", async () => {
  const { user, open } = withStripper({ "cut.nb": notebook("1", "2"), "gone.nb": `"outputs": [9],\n` });
  const child = await open();
  const cut = /,\{\n.*\n.*b = 1"\n\}/;
  edit(child, "cut.nb", cut, "");
  child.write({ "gone.nb": null, other: "other" });
  const before = user.files();
  expect(await child.tree.merge()).toMatchObject({
    outcome: "held",
    reason: expect.stringContaining("cut.nb, gone.nb"),
  });
  expect(user.files()).toEqual(before);
  edit(user, "cut.nb", cut, "");
  user.write({ "gone.nb": null });
  await child.tree.merge();
  expect([user.read("other"), user.read("cut.nb")]).toEqual(["other", expect.stringContaining("[1]")]);
});

test.each(["true", "input"])("with autocrlf=%s, only the edited line's text changes", async (autocrlf) => {
  const { user, open } = repositoryWith();
  const forms = { lf: "one\ntwo\nend", crlf: "one\r\ntwo\r\nend\r\n", mixed: "one\r\ntwo\nend\r\nlast\n" };
  const rules = ["auto", "text", "eol=crlf", "eol=lf", "ident"];
  const files = Object.fromEntries(
    rules.flatMap((rule) => Object.entries(forms).map(([form, text]) => [`${form}.${rule}`, `$Id$\n${text}`])),
  );
  user.git("config", "core.autocrlf", autocrlf);
  user.commit({ ".gitattributes": rules.map((rule) => `*.${rule} ${rule}\n`).join(""), ...files });
  const child = await open();
  const expected = { ...user.files(), "new.auto": "as\r\nwritten\n" };
  child.write({ "new.auto": expected["new.auto"] });
  for (const path of Object.keys(files)) {
    edit(child, path, "two", "2");
    expected[path] = expected[path].replace("two", "2");
  }
  await child.tree.merge();
  expect(user.files()).toEqual(expected);
});

test("a file that was committed before its rule is not work, and an edit does not convert it", async () => {
  const { user, open } = repositoryWith({ a: "one\r\ntwo\r\n", b: "one\r\n" });
  user.git("update-index", "--refresh");
  const child = await open();
  user.write({ ".git/info/attributes": "* text\n" });
  child.write({ a: "one\r\n2\r\n", b: "one\r\n" });
  expect((await child.tree.changes()).files.map(({ path }) => path)).toEqual(["a"]);
  user.write({ ".git/info/attributes": null });
  await child.tree.merge();
  expect(user.files()).toEqual({ a: "one\r\n2\r\n", b: "one\r\n" });
});

test("an encoded file keeps its encoding and its byte order", async () => {
  const little = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
  const big = little("one\ntwo\n").swap16();
  const { user, open } = repositoryWith();
  const rules = "* working-tree-encoding=UTF-16LE-BOM\n.git* -working-tree-encoding\n";
  user.commit({ ".gitattributes": rules, little: little("one\ntwo\n"), big });
  const child = await open();
  const edited = () => little("one\né\n");
  child.write({ little: edited(), big: edited() });
  await child.tree.merge();
  expect([readFileSync(user.at("little")), readFileSync(user.at("big"))]).toEqual([edited(), edited().swap16()]);
});

test("a filter finds the key that it keeps in the git folder", async () => {
  const { user, open } = repositoryWith();
  user.write({ ".git/vault/key": "n-za-m" });
  const cipher = 'key=$(cat "$(git rev-parse --git-dir)/vault/key") && tr a-z "$key"';
  for (const [name, value] of Object.entries({ clean: cipher, smudge: cipher, required: "true" }))
    user.git("config", `filter.vault.${name}`, value);
  user.commit({ ".gitattributes": "secret filter=vault\n", secret: "one\n" });
  const child = await open();
  child.commit({ secret: `${child.read("secret")}two\n` });
  await child.tree.merge(() => true);
  expect([user.read("secret"), user.read(".git/vault/key")]).toEqual(["one\ntwo\n", "n-za-m"]);
});
