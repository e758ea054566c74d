import { readFileSync, type Stats, statSync } from "node:fs";

/** Reads a file as editors save it: UTF-8, UTF-16 or Windows-1252, with any line ends. */
export function readTextFile(path: string, maxBytes: number, stats: Stats = statSync(path)): string {
  if (!stats.isFile()) throw new Error("it is not a regular file");
  if (stats.size > maxBytes) throw new Error(`it has ${stats.size} bytes, and the limit is ${maxBytes}`);
  const text = decode(readFileSync(path));
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

function decode(bytes: Buffer): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || second === 0) return new TextDecoder("utf-16le").decode(bytes);
  if ((first === 0xfe && second === 0xff) || first === 0) return new TextDecoder("utf-16be").decode(bytes);
  const text = bytes.toString("utf8");
  try {
    // Only a replacement character can be a sign of bytes that are not UTF-8.
    return text.includes("\uFFFD")
      ? new TextDecoder("utf-8", { fatal: true }).decode(bytes)
      : text.replace(/^\uFEFF/, "");
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}
