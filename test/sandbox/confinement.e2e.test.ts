import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { withSandbox } from "../support/sandbox.ts";
import { createStage, get, serve } from "./stage.ts";

const test = withSandbox();
const read = (path) => (existsSync(path) ? readFileSync(path, "utf8") : undefined);
const script = (stage, lines) => `sh '${stage.write("tool.sh", lines.join("\n"))}'`;

test("a builder writes its workspace, the temporary folder and the caches, and leaves no file of the sandbox's", async () => {
  const stage = await createStage();
  const temporary = `${stage.workspace}.log`;
  const lines = [`echo a > made`, `echo b > ${temporary}`, "mkdir ~/.npm/_cacache ~/.cache/pip", "git status --short"];
  expect(await stage.shell()(script(stage, ["set -e", ...lines]))).toMatchObject({
    code: 0,
    output: "?? made\n?? tool.sh\n",
  });
  expect([read(temporary), existsSync(stage.inHome(".cache/pip")), stage.log()]).toEqual(["b\n", true, []]);
});

test("git sets aside and cleans untracked files, and passes over those that the sandbox keeps", async () => {
  const stage = await createStage();
  const kept = [".cline/crew.yaml", ".mcp.json"].map((path) => stage.write(path, "{}"));
  const note = stage.write("note", "mine");
  stage.write(".git/info/exclude", "private");
  stage.write("private", "");
  const run = stage.shell();
  expect(await run("git stash -qu && git status --short && git stash pop >/dev/null")).toMatchObject({
    code: 0,
    output: "",
  });
  expect(read(note)).toBe("mine");
  expect(await run("git clean -fd")).toMatchObject({ code: 0, output: "Removing note\n" });
  expect([...kept, join(stage.workspace, ".git/info/exclude")].map(read)).toEqual(["{}", "{}", "private"]);
});

test("a script cannot write the home, the ledger, settings or hooks, and each denial is explained", async () => {
  const stage = await createStage();
  stage.git("config", "core.hooksPath", "githooks");
  const inWorkspace = [
    ".git/hooks/pre-commit",
    ".git/config",
    ".cline/crew.yaml",
    ".clinerules/hooks",
    "githooks/pre-push",
  ];
  stage.write("githooks/pre-push", "true");
  const targets = [
    stage.inHome(".bashrc", "mine"),
    stage.write(stage.paths.ledger, "ledger"),
    stage.write(join(stage.paths.settings, "crew.yaml"), "sandbox: on"),
    stage.paths.trust,
    ...inWorkspace.map((path) => join(stage.workspace, path)),
  ];
  const before = targets.map(read);
  const run = stage.shell();
  const { output } = await run(
    script(stage, [...targets.map((path) => `echo x >> ${path}`), "mv .git .old", "mv .cline .old"]),
  );
  expect(targets.map(read)).toEqual(before);
  expect(output).toContain(
    `Blocked by the crew sandbox: write ${targets[0]}. You can write only in ${stage.workspace},`,
  );
  const [home, ledger] = stage.log().filter(({ kind }) => kind === "deny");
  expect(home).toMatchObject({
    rule: "sandbox-write",
    text: expect.stringContaining(`add ${targets[0]} to sandbox.write`),
  });
  expect(ledger.text).toContain("Only `sandbox: off`");

  // As the user's `git clean` would.
  rmSync(join(stage.workspace, ".cline"), { recursive: true });
  await run("mkdir -p .cline; sh tool.sh");
  expect(targets.map(read)).toEqual(before);

  // The setting that the log names allows it, and opens nothing of the crew's.
  await stage.shell({ write: ["~"] })("sh tool.sh");
  expect(targets.map(read)).toEqual(["minex\n", ...before.slice(1)]);
});

test("secrets outside the workspace and the provider's key cannot be read, even once they are replaced or new", async () => {
  const stage = await createStage({ OPENAI_API_KEY: "made-up-1", COPY: "made-up-key", STRIPE_API_KEY: "kept" });
  stage.setProviders({ ollama: { apiKey: "made-up-key" } });
  const secrets = [".ssh/id_ed25519", ".aws/credentials", "code/other/.env", "../beside/server.key"];
  const paths = [...secrets.map((path) => stage.inHome(path, "made-up-2")), stage.paths.providers];
  stage.inHome(".npmrc", "registry=http://127.0.0.1:9/\n//127.0.0.1:9/:_authToken=made-up-3\n");
  stage.inHome(".config/tool/main.ini", "colour = red");
  stage.write(".env", "own");
  stage.write(join(stage.paths.settings, "skills/s/run.sh"), "skill");
  const reading = [
    `cat ${paths.join(" ")} ~/.npmrc ~/new.pem ~/.config/tool/main.ini`,
    "env",
    "cat /proc/*/environ",
    `cat .env ${stage.paths.settings}/skills/s/run.sh`,
  ];
  const run = stage.shell();
  const { output } = await run(script(stage, reading));
  expect(output).not.toContain("made-up");
  for (const text of [
    "registry=http",
    "STRIPE_API_KEY=kept",
    "ownskill",
    `sandbox: read ${paths[0]}. It holds credentials`,
  ])
    expect(output).toContain(text);
  expect(stage.log()[0].text).toContain(`add ${stage.inHome(".ssh")} to sandbox.write`);

  renameSync(stage.inHome("draft", "made-up-4"), paths[2]);
  expect((await run("sh tool.sh")).output).not.toContain("made-up");
  stage.inHome("new.pem", "made-up-5");
  stage.inHome(".config/tool/main.ini", "token = made-up-6");
  expect((await run("sh tool.sh")).output).not.toContain("made-up");
  expect((await stage.shell({ write: ["~/.aws"] })("cat ~/.aws/credentials")).output).toBe("made-up-2");
});

test("in a worktree it commits, and cannot change the checkout, its branches or what is linked from it", async () => {
  const stage = await createStage();
  stage.write(".gitignore", "node_modules\n.env\n");
  stage.write(".env", "made-up");
  const linked = stage.write("node_modules/dep/index.js", "dep");
  stage.git("config", "commit.gpgSign", "true");
  const worktree = await stage.worktree();
  const run = stage.shell({ worktree });
  const work = "cat node_modules/dep/index.js > a && git add a && git commit -qm Add && git commit -q --amend -m Again";
  expect(await run(`${work} && git log -1 --format=%s`)).toMatchObject({ code: 0, output: "Again\n" });
  const rewriting = "git revert --no-edit HEAD && git cherry-pick HEAD~ && git rebase -f HEAD~2 && git status";
  expect(await run(rewriting)).toMatchObject({ code: 0, output: expect.not.stringMatching(/error|currently cherry/) });
  // The user's git moves the branches into one file meanwhile.
  stage.git("pack-refs", "--all");
  expect((await run("git rev-parse main")).output).toBe(stage.git("rev-parse", "main"));
  const state = () => [
    read(join(stage.workspace, ".git/config")),
    `${readdirSync(join(stage.workspace, ".git"))}`,
    stage.git("for-each-ref"),
    stage.git("status", "--short"),
    read(linked),
    read(join(worktree.path, ".git")),
  ];
  const before = state();
  const { output } = await run(
    script(stage, [
      `cat ${stage.workspace}/.env; echo x > ${stage.workspace}/a; echo x > node_modules/dep/index.js; echo x > .git`,
      `git update-ref refs/heads/main HEAD; touch ${stage.workspace}/.git/crew/private/x ../x`,
      `git pack-refs --all; git branch -q -D main; git config a.b c; echo x > ${stage.workspace}/.git/commondir`,
    ]),
  );
  rmSync(join(stage.workspace, "tool.sh"));
  expect(state()).toEqual(before);
  expect(output).not.toContain("made-up");
  expect([`${stage.workspace}/.git/crew/private/x`, join(worktree.path, "../x")].filter(existsSync)).toEqual([]);

  // The setting that the log names allows a branch, and still keeps git's settings.
  const gitFolder = join(stage.workspace, ".git");
  expect((await run("git switch -c topic")).output).toContain("stay on your own HEAD");
  expect(stage.log().at(-1).text).toContain(`add ${gitFolder} to sandbox.write`);
  await stage.shell({ worktree, write: [gitFolder] })("git switch -c topic; git config a.b c");
  expect([stage.git("branch", "--list", "topic"), state()[0]]).toEqual(["+ topic\n", before[0]]);
});

test("a builder has its own Unix sockets, and another program's only where the settings name it", async () => {
  const stage = await createStage();
  const socket = stage.inHome("service.sock");
  await serve("service", socket);
  const ask = `curl -sS --unix-socket ${socket} http://localhost/`;
  const own = `socat UNIX-LISTEN:own.sock SYSTEM:'echo own' & socat -u UNIX-CONNECT:own.sock,retry=300,interval=0.1 -`;
  expect((await stage.shell()(own)).output).toBe("own\n");
  expect((await stage.shell()(ask)).code).toBe(7);
  expect((await stage.shell({ isReadOnly: true })(ask)).code).toBe(7);
  expect((await stage.shell({ write: [socket] })(ask)).output).toBe("service");
});

test("the network is open until hosts are listed", async () => {
  const stage = await createStage();
  const [listed, other] = [await serve("listed"), await serve("other")];
  const run = stage.shell({ network: [`127.0.0.1:${listed.port}`] });
  expect((await run(get(listed.port))).output).toBe("listed");
  expect((await run(`${process.execPath} -p 6*7`)).output).toBe("42\n");
  expect((await run(`${get(listed.port)} --noproxy '' --proxytunnel`)).output).toBe("listed");
  expect((await run(get(other.port))).output).toContain(`through HTTP_PROXY these hosts: 127.0.0.1:${listed.port}.`);
  expect((await run(`${get(other.port)} --noproxy ''`)).output).toContain(
    `sandbox: connect to 127.0.0.1:${other.port}.`,
  );
  expect(stage.log().at(-1).text).toContain(`add 127.0.0.1:${other.port} to sandbox.network`);
  expect((await stage.shell({ network: [] })(`${get(other.port)} --noproxy ''`)).output).toContain("Blocked by");
  expect(other.requests).toEqual([]);
  expect((await stage.shell({ network: ["127.0.0.1"] })(get(other.port))).output).toBe("other");
  expect((await stage.shell()(get(other.port))).output).toBe("other");
});

test("a read-only shell writes nothing, reads no secret and has no network, whatever the settings allow a builder", async () => {
  const stage = await createStage();
  const { port, requests } = await serve("host");
  stage.write("test.key", "tracked");
  stage.git("add", "test.key");
  stage.write(".env", "made-up");
  mkdirSync(stage.inHome(".npm"));
  const targets = [join(stage.workspace, "a"), `${stage.workspace}.log`, stage.inHome(".npm/a")];
  const lines = [
    ...targets.map((path) => `touch ${path}`),
    'cat test.key .env > "$TMPDIR/a"; cat "$TMPDIR/a"',
    get(port),
  ];
  const { output } = await stage.shell({ isReadOnly: true, write: ["~"], network: ["127.0.0.1"] })(
    script(stage, lines),
  );
  expect([targets.filter(existsSync), requests]).toEqual([[], []]);
  expect(output).not.toContain("made-up");
  for (const text of ["tracked", `write ${targets[0]}. Your shell is read-only.`, "has no network"])
    expect(output).toContain(text);
});
