import { chmodSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { shell } from "../support/steps.ts";
import { createWorld } from "../support/world.ts";
import { checkoutAt } from "../worktree/repository.ts";

const step = (part, more) => ({ preset: "anvil", task: part.task, ...more });

test("steps with and without worktrees end as one commit from HEAD, and the checkout stays as it was", async () => {
  const world = await createWorld({ install: false });
  onTestFinished(() => world.close());
  const user = checkoutAt(world.workspace, world.env);
  const stateOfCheckout = () => [user.files(), readFileSync(user.at(".git/index")), user.git("rev-parse", "HEAD")];
  user.git("config", "user.name", "Ada");
  user.git("config", "user.email", "ada@example.com");
  user.commit({ "a.txt": "a\n", "b.txt": "b\n", "gone.txt": "gone\n", "sub/c.txt": "c\n" });
  user.write({ "a.txt": "staged\n", "mine.txt": "mine\n", ".git/hooks/pre-commit": "#!/bin/sh\nexit 1" });
  chmodSync(user.at(".git/hooks/pre-commit"), 0o755);
  user.git("add", "a.txt");
  user.git("config", "commit.gpgSign", "true");
  user.git("config", "gpg.program", "false");
  const first = world.role(shell("echo $CREW_PORT > ../port.txt; rm ../gone.txt; chmod +x c.txt"), "First.");
  const sweep = ({ prompts }) => shell(`echo swept >> ${prompts[0].match(/\w\.txt/)}`);
  // The guard must refuse the first call, though this step's worktree is not made from the checkout.
  const each = world.role((request) => [shell(`touch ${user.at("stray")}`), sweep(request), "Done."][request.turn]);
  world.settings({ worktrees: { prepare: "test -n $CREW_PORT" } });
  world.workflow("w", {
    steps: {
      first: step(first, { workingDirectory: user.at("sub"), check: 'test "$(cat ../port.txt)" = $CREW_PORT' }),
      each: step(each, { needs: "first", foreach: "{a,b,mine}.txt", isolation: "worktree", check: "test -f port.txt" }),
    },
  });
  const before = stateOfCheckout();
  const { code, output, stdout } = await world.crew(["run", "-w", "w", "--branch", "fix/it's", "--json", "sweep it."]);

  expect(code, output).toBe(0);
  expect(stateOfCheckout()).toEqual(before);
  expect(user.git("symbolic-ref", "HEAD")).toBe("refs/heads/main\n");
  expect(user.git("log", "--format=%an %cn %s", "main..fix/it's")).toBe("Ada Ada Sweep it\n");
  expect(user.git("diff", "--name-status", "main", "fix/it's").replace(/\s+/g, " ")).toBe(
    "M a.txt M b.txt D gone.txt A port.txt M sub/c.txt ",
  );
  expect(user.git("show", "fix/it's:a.txt")).toBe("a\nswept\n");
  user.git("fsck", "--strict");
  expect(user.git("worktree", "list").trim().split("\n")).toHaveLength(1);
  const ports = [first, each].flatMap(({ requests }) =>
    requests.map(({ prompts }) => prompts[0].match(/port (\d+)/)[1]),
  );
  expect(`${ports[0]}\n`).toBe(user.git("show", "fix/it's:port.txt"));
  expect(ports.slice(2)).not.toContain(ports[0]);

  const { branch, filesChanged } = JSON.parse(stdout);
  expect(branch).toMatchObject({ name: "fix/it's", commit: user.git("rev-parse", "fix/it's").trim(), uncommitted: 2 });
  expect(filesChanged).toHaveLength(5);
  expect(readFileSync(branch.description, "utf8")).toMatch(/sweep it.*Done\..*5 files changed/s);
  for (const told of ["uncommitted work (2 files) is left out", "hooks (pre-commit)", "not signed", "gh pr create"])
    expect(output).toContain(told);
  expect(output).toContain("git push -u origin 'fix/it'\\''s'\n");
  expect(output).not.toContain("crew undo");
  expect((await world.crew(["diff"])).stdout).toBe(user.git("diff", "main", "fix/it's"));
});
