import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { createFakeWorld } from "../support/fake-world.ts";
import { actThenSay, shell } from "../support/steps.ts";
import { allBegin, itemOf, lines, sweep } from "./landing-support.ts";

let world;
beforeEach(async () => {
  world = await createFakeWorld();
});
afterEach(() => world.close());

const isSentBack = ({ prompts }) => prompts.length > 1;
const run = async (...args) => {
  const { stdout, code, output } = await world.crew(["run", "--json", ...(args.length ? args : ["-w", "w"])]);
  return { code, output, ...JSON.parse(stdout) };
};

test("a conflict with the user leaves their files alone, and names the work that is kept", async () => {
  const files = { "line.txt": "start\n", "gone.txt": "start\n", "dropped.txt": "start\n", "image.bin": "\0start" };
  for (const [name, text] of Object.entries(files)) world.write(name, text);
  const began = allBegin(5, () => {
    for (const name of ["line.txt", "dropped.txt", "image.bin"]) world.write(name, `${files[name]}user\n`);
    rmSync(join(world.workspace, "gone.txt"));
  });
  const child = world.role(
    actThenSay(
      async (request) => {
        await began();
        const name = itemOf(request);
        return shell(name === "dropped.txt" ? `rm ${name}` : `printf 'child\\n' > ${name}`);
      },
      (request) => `Changed ${itemOf(request)}.`,
    ),
  );
  sweep(world, child, [...Object.keys(files), "new.txt"], { concurrency: 5 });
  const result = await run();

  expect(result, result.output).toMatchObject({ code: 1, status: "failed", filesChanged: ["new.txt"] });
  expect(["line.txt", "dropped.txt", "image.bin"].map(world.read)).toEqual([
    "start\nuser\n",
    "start\nuser\n",
    "\0startuser\n",
  ]);
  expect(existsSync(join(world.workspace, "gone.txt"))).toBe(false);
  for (const name of Object.keys(files)) {
    expect(result.error).toContain(`left as they are: ${name}.`);
    expect(result.text).toContain(`Changed ${name}.`);
  }

  // The user asks for the markers. They hold the user's line, so a resume does not hand them to the child.
  const [, id] = result.error.match(/are: line\.txt.*`crew merge (\S+) --rebase`/);
  const [, marked] = (await world.crew(["merge", id, "--rebase"])).output.match(/markers in (\S+)\. Resolve/);
  expect(await run("--resume")).toMatchObject({ status: "failed" });
  expect(child.requests.filter(isSentBack)).toEqual([]);

  world.write(join(marked, "line.txt"), "settled\n");
  const [, folder] = (await world.crew(["merge", id])).stdout.match(/in line\.txt\. .* kept in (.+)/);
  expect([world.read("line.txt"), readFileSync(join(folder, "line.txt"), "utf8")]).toEqual([
    "settled\n",
    "start\nuser\n",
  ]);
});

test("a child that settles a sibling's conflict cannot replace the user's lines, and its last reply counts", async () => {
  world.write("shared.txt", lines("top", 1, 2, 3, 4, "bottom"));
  world.write("other.txt", "start\n");
  const began = allBegin(2, () => {
    world.write("shared.txt", lines("top", 1, 2, 3, 4, "user"));
    world.write("other.txt", "user\n");
  });
  const child = world.role(
    actThenSay(
      async (request) => {
        if (isSentBack(request))
          return shell(`printf '%s\\n' both 1 2 3 4 bottom > shared.txt; echo start > other.txt`);
        await began();
        return shell(`sed -i 's/top/${itemOf(request)}/' shared.txt`);
      },
      (request) => JSON.stringify({ said: isSentBack(request) ? "last" : "first" }),
    ),
  );
  sweep(world, child, ["a", "b"], { outputSchema: { type: "object" } });
  const result = await run();

  expect(result, result.output).toMatchObject({ status: "completed" });
  expect(result.data.map(({ said }) => said).sort()).toEqual(["first", "last"]);
  expect(["shared.txt", "other.txt"].map(world.read)).toEqual([lines("both", 1, 2, 3, 4, "user"), "user\n"]);
});

test("after a stop no further merge begins, and a resume lands the rest", async () => {
  const items = ["a", "b", "c", "d"];
  const [reached, go] = ["reached", "go"].map((name) => join(world.home, name));
  // Git runs this while the first merge prepares its files, with the others queued behind it.
  world.git("config", "filter.slow.smudge", `touch ${reached}; until [ -e ${go} ]; do sleep 0.02; done; cat`);
  world.write(".gitattributes", "*.out filter=slow\n");
  const began = allBegin(items.length);
  const child = world.role(actThenSay((request) => began().then(() => shell(`echo x >> ${itemOf(request)}.out`))));
  sweep(world, child, items, { concurrency: 4 });
  const running = world.crew(["run", "-w", "w"]);
  const completed = () => world.query("SELECT 1 FROM runs WHERE status = 'completed'").length;
  await expect.poll(() => existsSync(reached) && completed(), { timeout: 30_000 }).toBe(items.length);
  running.child.kill("SIGINT");
  await expect.poll(() => world.query("SELECT 1 FROM orders WHERE kind = 'stop'").length).toBeGreaterThan(0);
  world.write(go, "");

  const landed = () => readdirSync(world.workspace).filter((name) => name.endsWith(".out"));
  expect(await running).toMatchObject({ code: 130 });
  expect(landed()).toHaveLength(1);
  expect(await run("--resume")).toMatchObject({ status: "completed" });
  expect(landed().map(world.read)).toEqual(items.map(() => "x\n"));
});

test("work that breaks the tree together with a sibling's goes back to its child, which then sees both", async () => {
  const began = allBegin(2);
  const child = world.role(
    actThenSay(async (request) => {
      const item = itemOf(request);
      if (isSentBack(request)) return shell(`test -e a.out -a -e b.out && mv ${item}.out ${item}.mended`);
      await began();
      return shell(`touch ${item}.out`);
    }),
  );
  sweep(world, child, ["a", "b"], { check: "! ls a.out b.out" });
  const result = await run();

  expect(result, result.output).toMatchObject({ status: "completed", unmerged: [] });
  expect(result.filesChanged.map((name) => name.slice(2)).sort()).toEqual(["mended", "out"]);
  expect(child.requests.find(isSentBack).prompts.at(-1)).toMatch(/! ls a.out b.out\n.*It exited with 1.\na.out/s);
});
