// Keeps a scratch home and its repository as text, and puts them back in another place.
import { execFileSync } from "node:child_process";
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { parse, stringify } from "yaml";
import type { Stage } from "./scenario.ts";

const ROOT = "@ROOT@";
/** Git's samples, and what is kept in another form. */
const LEFT_OUT = /\/\.git\/(objects|hooks|description|info\/exclude)\b|\/ledger\.db/;

/** A file's text, a link, or an index of git's as `ls-files` lists it. */
type Entry = string | { link: string } | { index: string };
type GitObjects = Record<string, { type: string; text: string }>;

function git({ workspace, env }: Stage, args: string[], input?: string, indexFile?: string): string {
  return execFileSync("git", args, { cwd: workspace, env: { ...env, GIT_INDEX_FILE: indexFile }, input }).toString();
}

/** Writes the ledger, git's objects, and the files whose path from the stage's root is `wanted`. */
export function save(stage: Stage, wanted: RegExp, folder: string): void {
  const texts = {
    "ledger.sql": dump(stage.ledger),
    "files.yaml": stringify(filesOf(stage, wanted), { lineWidth: 0 }),
    "git-objects.yaml": stringify(objectsOf(stage), { lineWidth: 0 }),
  };
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(texts))
    writeFileSync(join(folder, name), text.replaceAll(stage.root, ROOT));
}

export function restore(stage: Stage, folder: string): void {
  const read = (name: string) => readFileSync(join(folder, name), "utf8").replaceAll(ROOT, stage.root);
  for (const [id, { type, text }] of Object.entries(parse(read("git-objects.yaml")) as GitObjects)) {
    const args = type === "tree" ? ["mktree", "--missing"] : ["hash-object", "-w", "--stdin", "-t", type];
    if (git(stage, args, text).trim() !== id) throw new Error(`The ${type} ${id} came back changed.`);
  }
  for (const [name, entry] of Object.entries(parse(read("files.yaml")) as Record<string, Entry>)) {
    const path = join(stage.root, name);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof entry === "string") writeFileSync(path, entry);
    else if ("link" in entry) symlinkSync(entry.link, path);
    else git(stage, ["update-index", "--index-info"], entry.index, path);
  }
  const db = new DatabaseSync(stage.ledger, { enableForeignKeyConstraints: false });
  db.exec(read("ledger.sql"));
  db.close();
}

function filesOf(stage: Stage, wanted: RegExp): Record<string, Entry> {
  const names = readdirSync(stage.root, { recursive: true, encoding: "utf8" }).sort();
  const entries = names.flatMap((name): [string, Entry][] => {
    const path = join(stage.root, name);
    if (!wanted.test(name) || LEFT_OUT.test(name) || lstatSync(path).isDirectory()) return [];
    if (lstatSync(path).isSymbolicLink()) return [[name, { link: readlinkSync(path) }]];
    const text = readFileSync(path, "utf8");
    if (text.startsWith("DIRC")) return [[name, { index: git(stage, ["ls-files", "--stage"], "", path) }]];
    if (text.includes("\0")) throw new Error(`${basename(path)} is not text, and needs a form of its own here.`);
    return [[name, text]];
  });
  return Object.fromEntries(entries);
}

function objectsOf(stage: Stage): GitObjects {
  const lines = git(stage, ["cat-file", "--batch-all-objects", "--batch-check"]).trim().split("\n");
  return Object.fromEntries(
    lines.map((line) => {
      const [id = "", type = ""] = line.split(" ");
      return [id, { type, text: git(stage, ["cat-file", "-p", id]) }];
    }),
  );
}

function dump(file: string): string {
  const db = new DatabaseSync(file);
  const column = (sql: string) => db.prepare(sql).all().flatMap(Object.values);
  const rowsOf = (table: string) => {
    const values = column(`SELECT name FROM pragma_table_info('${table}')`).map((name) => `quote("${name}")`);
    return column(`SELECT 'INSERT INTO ${table} VALUES (' || ${values.join(" || ', ' || ")} || ')' FROM ${table}`);
  };
  const statements = [
    ...["journal_mode", "user_version"].map((name) => `PRAGMA ${name} = ${column(`PRAGMA ${name}`)}`),
    ...column("SELECT sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%'"),
    ...column("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'").flatMap(rowsOf),
    "DELETE FROM sqlite_sequence",
    ...rowsOf("sqlite_sequence"),
  ];
  db.close();
  return statements.map((statement) => `${statement};\n`).join("");
}
