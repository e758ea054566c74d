import { expect, test } from "vitest";
import { loadSettings } from "../../src/settings/load.ts";
import { folderWith } from "../support/folder.ts";

function load(user, project = "", isTrusted = false) {
  const { at } = folderWith({ "user.yaml": `sandbox: ${user}`, "project.yaml": `sandbox: ${project}` });
  const sources = { globalFile: at("user.yaml"), projectFiles: [at("project.yaml")], env: {} };
  const { sandbox, ignored } = loadSettings({ ...sources, isTrusted: () => isTrusted });
  return { ...sandbox, ignored: ignored.map((note) => note.match(/"(.*)"/)[1]) };
}

test.each([
  ["", { mode: "auto", write: [] }],
  ["on", { mode: "on" }],
  ["OFF", { mode: "off" }],
  ["true", { mode: "on" }],
  ["false", { mode: "off" }],
  ["{ write: ~/out/**, network: Example.com }", { mode: "auto", write: ["~/out"], network: ["example.com"] }],
  ['{ mode: on, network: ["*.example.com", "localhost:5432", "[::1]:80"] }', { mode: "on" }],
  ["{ network: [] }", { network: [] }],
])("sandbox: %s", (text, expected) => expect(load(text)).toMatchObject(expected));

test.each([
  ["strict", "sandbox"],
  ["{ hosts: [a.com] }", "hosts"],
  ["{ network: [https://a.com/] }", "without https://"],
  ['{ network: ["*"] }', "expected a host"],
  ['{ network: ["*.com"] }', "expected a host"],
  ['{ write: ["~/*/out"] }', "without wildcards"],
])("sandbox: %s is refused", (text, cause) => expect(() => load(text)).toThrow(cause));

test.each([
  ["auto", "on", { mode: "on", ignored: [] }],
  ["on", "auto", { mode: "on", ignored: ["sandbox.mode"] }],
  ["auto", "off", { mode: "auto", ignored: ["sandbox.mode"] }],
  ["on", "{ write: [/] }", { mode: "on", write: [], ignored: ["sandbox.write"] }],
  ["{ write: [/a, /b] }", "{ write: [/a] }", { write: ["/a"], ignored: [] }],
  ["on", "{ network: [a.com] }", { mode: "on", network: ["a.com"], ignored: [] }],
  ["{ network: [a.com] }", "on", { network: ["a.com"], ignored: [] }],
  ["{ network: [a.com] }", "{ network: [a.com:443, b.com] }", { network: ["a.com:443"], ignored: ["sandbox.network"] }],
  ["{ network: [a.com:443] }", "{ network: [a.com] }", { network: [], ignored: ["sandbox.network"] }],
  ['{ network: ["*.a.com"] }', "{ network: [x.a.com, xa.com] }", { network: ["x.a.com"] }],
])("over the user's %s, an untrusted project's %s only tightens", (user, project, expected) =>
  expect(load(user, project)).toMatchObject(expected),
);

test("a trusted project decides each key that it names", () => {
  expect(load("{ mode: on, network: [a.com] }", "{ mode: off, write: [/a] }", true)).toEqual({
    mode: "off",
    write: ["/a"],
    network: ["a.com"],
    ignored: [],
  });
});
