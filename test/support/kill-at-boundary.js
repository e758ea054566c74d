// Preloaded into `crew run`. It sends itself SIGKILL at the first boundary of a job that no earlier life died at.
import { appendFileSync, readFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";

const { prepare, exec } = DatabaseSync.prototype;
let awaitsCommit;

function dieOnceAt(boundary) {
  if (readFileSync(process.env.BOUNDARIES, "utf8").includes(`${boundary}\n`)) return;
  appendFileSync(process.env.BOUNDARIES, `${boundary}\n`);
  process.kill(process.pid, "SIGKILL");
}

DatabaseSync.prototype.prepare = function (sql) {
  const statement = prepare.call(this, sql);
  if (!sql.includes("INTO jobs")) return statement;
  const run = (...values) => {
    const job = values.slice(1, 5).join(" ");
    dieOnceAt(`before ${job}`);
    const result = statement.run(...values);
    if (this.isTransaction) awaitsCommit = `after ${job}`;
    else dieOnceAt(`after ${job}`);
    return result;
  };
  return { run };
};

DatabaseSync.prototype.exec = function (sql) {
  exec.call(this, sql);
  if (sql === "COMMIT" && awaitsCommit) dieOnceAt(awaitsCommit);
};
