import { execFileSync } from "node:child_process";
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Worktree } from "../../src/worktree/worktree.ts";
import { folderWith } from "../support/folder.ts";

export const BARE = { link: [], copy: [] };

/** Twelve numbered lines, some replaced. */
export const lines = (replaced = {}) =>
  Array.from({ length: 12 }, (_, n) => `${replaced[n] ?? `line ${n}`}\n`).join("");

/** What a person does in one working tree. */
export function checkoutAt(root, env) {
  const at = (path = "") => join(root, path);
  const identity = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "protocol.file.allow=always"];
  const git = (...args) =>
    execFileSync("git", [...identity, ...args], {
      cwd: root,
      env: { ...env, GIT_OPTIONAL_LOCKS: "0" },
      encoding: "utf8",
      stdio: "pipe",
    });
  /** `null` deletes. */
  const write = (files) => {
    for (const [path, content] of Object.entries(files)) {
      if (content === null) rmSync(at(path), { recursive: true });
      else {
        mkdirSync(dirname(at(path)), { recursive: true });
        writeFileSync(at(path), content);
      }
    }
  };
  const commit = (files = {}) => {
    write(files);
    git("add", "-A");
    git("commit", "-qm", "work");
  };
  const filesIn = (folder) =>
    readdirSync(at(folder)).flatMap((entry) => {
      const path = join(folder, entry);
      const stats = lstatSync(at(path));
      if (entry === ".git") return [];
      if (stats.isDirectory()) return filesIn(path);
      if (stats.isSymbolicLink()) return [[path, `-> ${readlinkSync(at(path))}`]];
      return [[path, (stats.mode & 0o100 ? "(x) " : "") + readFileSync(at(path), "latin1")]];
    });
  return {
    at,
    git,
    write,
    commit,
    read: (path) => readFileSync(at(path), "utf8"),
    files: () => Object.fromEntries(filesIn("")),
    status: () => git("status", "--porcelain", "-uall"),
  };
}

/** A scratch repository with `files` committed, whose user has no git settings. */
export function repositoryWith(files, ...initFlags) {
  const scratch = folderWith();
  const env = { PATH: process.env.PATH, HOME: scratch.at(), GIT_CONFIG_NOSYSTEM: "1" };
  mkdirSync(scratch.at("repo"));
  const user = checkoutAt(scratch.at("repo"), env);
  user.git("init", "-qb", "main", ...initFlags);
  if (files) user.commit(files);
  /** `tree` is a new object at every use, as it would be in a new process. */
  const childAt = (id, repo = user.at()) => {
    const place = { id, repo, path: scratch.at(`trees/${id}`) };
    return {
      ...checkoutAt(place.path, env),
      place,
      get tree() {
        return new Worktree(place, env);
      },
    };
  };
  const open = async (id = "one", ignoredFiles = BARE, repo = user.at()) => {
    const child = childAt(id, repo);
    await child.tree.open(ignoredFiles);
    return child;
  };
  return { scratch, env, user, childAt, open };
}
