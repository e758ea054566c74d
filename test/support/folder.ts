import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** A folder that holds `files` and goes when the test ends. */
export function folderWith(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "crew-unit-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const at = (path = "") => join(root, path);
  const write = (path, content) => {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), content);
  };
  for (const [path, content] of Object.entries(files)) write(path, content);
  return { at, write };
}

/** The same text as different editors save it. */
export const savedAs = {
  "CRLF and a BOM": (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
  "UTF-16": (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  "UTF-16, big-endian": (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
  "Windows-1252": (text) => Buffer.from(text, "latin1"),
  "blank lines first": (text) => `\n \n${text}`,
  tabs: (text) => text.replace(/^ {2}/gm, "\t"),
  "other key case": (text) => text.replace("maxIterations", "Max_Iterations"),
  "quoted numbers": (text) => text.replace(/: (\d+)$/gm, ': "$1"'),
};
