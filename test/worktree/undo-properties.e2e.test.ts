import { lstatSync, readFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { inAnotherProcess, WRITES } from "./another-process.ts";
import { apply, edits } from "./random-edits.ts";
import { recordedRun } from "./recorded.ts";
import { lines, repositoryWith } from "./repository.ts";

const killPoint = fc.option(fc.integer({ min: 1, max: 14 }), { freq: 2 });

function stateOf(user) {
  const files = Object.entries(user.files()).map(([path, content]) => [path, content, lstatSync(user.at(path)).mode]);
  return { files, index: readFileSync(user.at(".git/index")) };
}

test("a merge or a command, followed by an undo, gives back the user's files exactly, wherever they are killed", async () => {
  const seen = { merges: 0, commands: 0, killedMerges: 0, killedUndos: 0 };
  const story = fc.record({
    start: edits,
    work: edits,
    meanwhile: fc.option(edits, { freq: 2 }),
    inWorktree: fc.boolean(),
    converts: fc.boolean(),
    kills: fc.tuple(killPoint, killPoint),
  });
  const property = fc.asyncProperty(story, async ({ start, work, meanwhile, inWorktree, converts, kills }) => {
    const text = (changed) => ({ text: lines(changed).replaceAll("\n", "\r\n") });
    const { user, env, open } = repositoryWith({ ...text(), ".gitattributes": converts ? "* text=auto\n" : "" });
    const run = recordedRun(user.at(), env);
    const place = { id: "one", repo: user.at() };
    const isKilled = async (order, dieAt) =>
      dieAt !== null && (await inAnotherProcess(env, { place, dieAt, counted: WRITES, ...order })) === "killed";
    apply(user, start);
    const child = inWorktree && (await open());
    if (child) {
      apply(child, work);
      child.write({ text: child.read("text").replace("line 2", "child") });
    }
    apply(user, meanwhile ?? []);
    user.write(text({ 6: "earlier" }));
    const before = stateOf(user);

    if (child) {
      if (await isKilled({ place: child.place, method: "merge" }, kills[0])) seen.killedMerges++;
      if ((await child.tree.merge()).outcome === "conflict") return void expect(stateOf(user)).toEqual(before);
    } else
      await run.call(() => {
        apply(
          user,
          work.map((edit) => ({ ...edit, next: "leave" })),
        );
        user.write(text({ 2: "child", 6: "earlier" }));
      });
    seen[child ? "merges" : "commands"]++;
    expect(user.read("text")).toContain("child");
    user.write({ text: user.read("text").replace("line 10", "later") });
    const after = user.files();

    if (await isKilled({ method: "undo" }, kills[1] && Math.ceil(kills[1] / 2))) seen.killedUndos++;
    await run.undo();
    const later = ([path, content, mode]) => [path, content.replace("line 10", "later"), mode];
    expect(stateOf(user)).toEqual({ ...before, files: before.files.map(later) });
    await run.redo();
    expect(user.files()).toEqual(after);
  });
  const [seed, numRuns] = [Number(process.env.FAULT_SEED ?? 5), Number(process.env.UNDO_RUNS ?? 10)];
  await fc.assert(property, { seed, numRuns, endOnFailure: true });
  for (const [kind, count] of Object.entries(seen)) expect(count, kind).toBeGreaterThan(0);
});
