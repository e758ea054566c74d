// Preloaded into each thread of `crew run`. It writes down when every git process began and ended.
import { ChildProcess } from "node:child_process";
import { appendFileSync } from "node:fs";

const { spawn } = ChildProcess.prototype;
const now = () => performance.timeOrigin + performance.now();

ChildProcess.prototype.spawn = function (options) {
  const start = now();
  if (options.file === "git") this.on("exit", () => appendFileSync(process.env.GIT_TIMES, `${start} ${now()}\n`));
  return spawn.call(this, options);
};
