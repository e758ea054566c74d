// Calls one method of a worktree in a process of its own, which kills itself before its `dieAt`-th write or git call.
// With `errorCode`, that call fails instead.
import childProcess from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const { place, method, dieAt, counted, errorCode } = JSON.parse(process.argv[2]);
let count = 0;
for (const name of counted ?? []) {
  const module = name === "spawn" ? childProcess : fs;
  const real = module[name];
  module[name] = (...args) => {
    if (++count === dieAt && errorCode) throw Object.assign(new Error(errorCode), { code: errorCode });
    if (count === dieAt) process.kill(process.pid, "SIGKILL");
    return real(...args);
  };
}
syncBuiltinESMExports();

const { Worktree } = await import("../../src/worktree/worktree.ts");
const ignoredFiles = method === "open" ? { link: ["node_modules"], copy: [] } : undefined;
console.log(JSON.stringify(await new Worktree(place, process.env)[method](ignoredFiles)));
