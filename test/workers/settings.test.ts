import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { loadSettings } from "../../src/settings/load.ts";
import { withoutPassword } from "../../src/workers/git-remote.ts";
import { connectionOptions } from "../../src/workers/server.ts";

const folder = mkdtempSync(join(tmpdir(), "crew-workers-"));
afterAll(() => rmSync(folder, { recursive: true }));
const file = (name, text) => {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
};
const load = (own, project = "") =>
  loadSettings({ globalFile: file("own.yaml", own), projectFiles: [file("project.yaml", project)], env: {} });
const SET_UP = "workers:\n  address: hub:7233\n  gitRemote: hub:/srv/crew.git\n";

test("blank keys take their defaults, and a cloned project cannot name a server", () => {
  const { workers, ignored } = load(`${SET_UP}  namespace:\n  tls:\n`, SET_UP.replaceAll("hub", "theirs"));
  expect(workers).toEqual({
    address: "hub:7233",
    gitRemote: "hub:/srv/crew.git",
    namespace: "default",
    taskQueue: "cline-crew",
    lostAfterSeconds: 25,
  });
  expect(ignored).toEqual([expect.stringContaining('"workers" is ignored')]);
  expect(load("workers:\n").workers).toBeUndefined();
});

test.each([
  ["hub:7233", "https://hub:7233", /own\.yaml:2.*HOST:PORT/],
  ["hub:/srv/crew.git", "origin", /own\.yaml:3.*URL or an absolute path/],
  ["hub:/srv/crew.git", "--upload-pack=x:y", /own\.yaml:3.*URL or an absolute path/],
])("%s written as %s is refused with its line", (good, bad, message) => {
  expect(() => load(SET_UP.replace(good, bad))).toThrow(message);
});

test("a key turns TLS on unless that is switched off, and the environment outranks the files", () => {
  const options = (more, env = {}) =>
    connectionOptions({ address: "hub:7233", ...more }, { paths: { settings: folder, home: folder }, env });
  file("key", "from-file\n");
  expect(options({})).toMatchObject({ tls: false, apiKey: undefined });
  expect(options({ apiKeyFile: "~/key" })).toMatchObject({ tls: {}, apiKey: "from-file" });
  expect(options({ apiKeyFile: "key", tls: false }, { TEMPORAL_API_KEY: "from-env" })).toMatchObject({
    tls: false,
    apiKey: "from-env",
  });
  expect(() => options({ apiKeyFile: "absent" })).toThrow(/API key for Temporal cannot be read.*absent/);
  expect(() => options({ tls: { certFile: "key" } })).toThrow("needs its key");
});

test.each([
  ["https://token@host/x.git", "https://host/x.git"],
  ["fatal: 'https://me:p%40ss@host/x.git/' failed", "fatal: 'https://host/x.git/' failed"],
  ["ssh://git:secret@host/x.git", "ssh://git@host/x.git"],
  ["git@host:x.git", "git@host:x.git"],
])("%s is shown as %s", (url, shown) => expect(withoutPassword(url)).toBe(shown));
