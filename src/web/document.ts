import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../cline/files/package.ts";
import { printable } from "../text/clip.ts";

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path d="M2 3h7M5 8h9M8 13h4" stroke="#4a80e8" stroke-width="3" stroke-linecap="round"/></svg>`;

/** The page's HTML, in two halves between which a report puts its data. Only our own script and style may apply. */
export function pageDocument(connect: "'self'" | "'none'"): { head: string; tail: string; policy: string } {
  const built = (name: string) => readFileSync(join(PACKAGE_ROOT, "dist", name), "utf8");
  const hashOf = (text: string) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  const [script, style] = [built("page.js"), built("page.css")];
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    "img-src data:",
    `connect-src ${connect}`,
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ].join("; ");
  const head = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>crew</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<style>${style}</style>
</head>
<body>
<noscript>This page needs JavaScript.</noscript>
<div id="app"></div>
`;
  return { head, tail: `<script type="module">${script}</script>\n</body>\n</html>\n`, policy };
}

/** JSON in which no text can disguise itself with control characters, or end a script element. */
export function pageJson(value: unknown, censor = (text: string) => text): string {
  const json = JSON.stringify(value, (_, field) => (typeof field === "string" ? printable(censor(field)) : field));
  return json.replaceAll("<", "\\u003c");
}
