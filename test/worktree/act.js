// Calls one method of a worktree in a process of its own, which kills itself before its `dieAt`-th write or git call.
// With `errorCode`, that call fails instead. With `onto`, only renames to a path with that end count.
import childProcess from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const { place, method, dieAt, counted, errorCode, onto } = JSON.parse(process.argv[2]);
let count = 0;
for (const name of counted ?? []) {
  const module = name === "spawn" ? childProcess : fs;
  const real = module[name];
  module[name] = (...args) => {
    if (onto && !String(args[1]).endsWith(onto)) return real(...args);
    if (++count === dieAt && errorCode) throw Object.assign(new Error(errorCode), { code: errorCode });
    if (count === dieAt) process.kill(process.pid, "SIGKILL");
    return real(...args);
  };
}
syncBuiltinESMExports();

const { Worktree } = await import("../../src/worktree/worktree.ts");
const ignoredFiles = method === "open" ? { link: ["node_modules"], copy: [] } : undefined;
const { recordedRun } = await import("./recorded.ts");
const subject = method === "undo" ? recordedRun(place.repo, process.env, place.id) : new Worktree(place, process.env);
console.log(JSON.stringify(await subject[method](ignoredFiles)));
