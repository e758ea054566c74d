import { expect, test } from "vitest";
import { readTextFile } from "../../src/system/read-file.ts";
import { folderWith } from "../support/folder.ts";

const utf16 = (text) => Buffer.from(text, "utf16le");

test.each([
  ["UTF-8 with a stray byte", Buffer.concat([Buffer.from("größe"), Buffer.of(0x92, 0x21)]), "größe\uFFFD!"],
  ["UTF-8 with a mark", "\uFEFFgröße\r\n", "größe\n"],
  ["UTF-16", utf16("\uFEFFgröße 日本\r\n"), "größe 日本\n"],
  ["UTF-16, big-endian", utf16("\uFEFFgröße 日本").swap16(), "größe 日本"],
  ["UTF-16 without a mark", utf16("tools: Read\r\n"), "tools: Read\n"],
  ["Windows-1252", Buffer.from("café: 1", "latin1"), "caf\uFFFD: 1"],
])("a file in %s is read", (_, bytes, text) => {
  expect(readTextFile(folderWith({ file: bytes }).at("file"), 100)).toBe(text);
});
