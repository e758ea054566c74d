import { closeSync, openSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { MAX_HANDOFF_BYTES } from "../../src/handoff/limits.ts";
import { HandoffStore } from "../../src/handoff/store.ts";
import { folderWith } from "../support/folder.ts";

function setUp() {
  const { at } = folderWith({ "outside/secret": "secret", "handoffs/c/kept.md": "kept" });
  return { at, store: new HandoffStore(at("handoffs"), "c") };
}

test.each(["/etc/x", "C:\\x", "C:x", "\\\\host\\x", "../x", "a/../../x", "a\\..\\x", ".", "a\0b"])(
  "the path %j is refused",
  (path) => {
    const { store } = setUp();
    expect(() => store.save(path, "x")).toThrow(/not a handoff path/);
    expect(() => store.read(path)).toThrow(/not a handoff path/);
  },
);

test.each(["", "..", "../c", "a/b", ".hidden"])("the conversation id %j is refused", (id) => {
  expect(() => new HandoffStore("root", id)).toThrow(/not a valid conversation id/);
});

test("links out of the store are refused, and links within it work", () => {
  const { at, store } = setUp();
  symlinkSync(at("outside"), at("handoffs/c/folder"));
  symlinkSync(at("outside/secret"), at("handoffs/c/file"));
  symlinkSync(at("outside/new"), at("handoffs/c/dangling"));
  symlinkSync("kept.md", at("handoffs/c/inner"));
  symlinkSync(at("outside"), at("handoffs/linked"));
  for (const path of ["folder/secret", "folder/new", "file", "dangling"]) {
    expect(() => store.save(path, "x")).toThrow(/links out/);
    expect(() => store.read(path)).toThrow(/links out/);
  }
  expect(() => new HandoffStore(at("handoffs"), "linked").read("secret")).toThrow(/links out/);
  expect(store.list().map(({ path }) => path)).toEqual(["kept.md"]);
  expect([store.read("inner"), readdirSync(at("outside"))]).toEqual(["kept", ["secret"]]);
});

test("a save replaces the file whole, so a reader keeps the old text; a refused one changes nothing", () => {
  const { at, store } = setUp();
  const reader = openSync(at("handoffs/c/kept.md"), "r");
  store.save("./kept.md", "new");
  expect(readFileSync(reader, "utf8")).toBe("kept");
  closeSync(reader);
  expect(() => store.save("kept.md", "é".repeat(MAX_HANDOFF_BYTES / 2 + 1))).toThrow(/at most 1048576 bytes/);
  expect(() => store.save("kept.md/x", "x")).toThrow(/as a folder/);
  expect([store.read("kept.md"), readdirSync(at("handoffs/c"))]).toEqual(["new", ["kept.md"]]);
});
