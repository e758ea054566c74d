import { randomUUID } from "node:crypto";
import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../settings/schema.ts";
import { Excerpt } from "../shell/excerpt.ts";
import { failureOf, runShell } from "../shell/run-shell.ts";
import type { Shell } from "../shell/shell.ts";
import { attempt } from "../system/attempt.ts";
import type { Environment } from "../system/environment.ts";
import { pathWithin } from "../system/path-within.ts";
import { Checkout } from "../worktree/checkout.ts";
import { environmentIn } from "../worktree/command-environment.ts";
import { idsWithRefs } from "../worktree/refs.ts";
import { inScratchWorktree } from "../worktree/scratch.ts";
import { takeSnapshot } from "../worktree/snapshot.ts";
import { Worktree } from "../worktree/worktree.ts";
import { readTestOutput, type TestReport } from "./test-output.ts";

const READ_CHARS = 1_000_000;
const KEPT_CHARS = 6_000;
const PREPARE_SECONDS = 900;

/** One command on one tree. */
export interface CheckRun extends TestReport {
  command: string;
  passed: boolean;
  /** What it printed. After a failure, first how it ended. */
  output: string;
}

export interface TreeRun {
  passed: boolean;
  /** In the order of the commands. */
  checks: CheckRun[];
  /** The tree's files that the commands changed or deleted. */
  edited: string[];
}

/** Runs by tree. Those who share one check each tree once between them. */
export type CheckMemory = Map<string, Promise<TreeRun>>;

export interface CheckSetting {
  /** Where the commands run. Its checkout gives the scratch worktrees their ignored files. */
  cwd: string;
  commands: string[];
  /** Asked before anything runs. It rejects where the commands may not. */
  permit?(): Promise<void>;
  timeoutSeconds: number;
  worktrees: Settings["worktrees"];
  /** The folder for scratch worktrees. */
  scratch: string;
  shell: Shell;
  env: Environment;
  signal: AbortSignal;
  memory: CheckMemory;
}

/** Runs a project's checks on any tree of its repository, and touches no checkout. */
export class CheckRunner {
  readonly checkout: Checkout;
  readonly setting: CheckSetting;
  /** The way from the checkout's top to where the commands run. */
  readonly folder: string;

  private constructor(checkout: Checkout, setting: CheckSetting) {
    this.checkout = checkout;
    this.setting = setting;
    this.folder = pathWithin(realpathSync(checkout.root), realpathSync(setting.cwd)) ?? "";
  }

  /** Rejects outside git. */
  static async open(setting: CheckSetting): Promise<CheckRunner> {
    return new CheckRunner(await Checkout.around(setting.cwd, setting.env), setting);
  }

  /** The checkout's files as they are now. */
  currentTree(): Promise<string> {
    return this.checkout.hold(async () => (await takeSnapshot(this.checkout)).tree);
  }

  /** A tree is checked again only under another `edition`, which stands for the state of the ignored files. */
  async run(tree: string, edition = 0): Promise<TreeRun> {
    const { memory, commands, signal } = this.setting;
    const key = JSON.stringify([tree, edition, this.folder, commands]);
    // Whoever began it may have been stopped.
    const known = memory.has(key) && (await memory.get(key)?.catch(() => undefined));
    signal.throwIfAborted();
    if (known) return known;
    const run = this.#inScratchWorktree(tree);
    memory.set(key, run);
    return run;
  }

  async #inScratchWorktree(tree: string): Promise<TreeRun> {
    const { scratch, signal, worktrees } = this.setting;
    const { prepare, ...ignoredFiles } = worktrees;
    await this.setting.permit?.();
    const id = `check-${process.pid}-${randomUUID().slice(0, 8)}`;
    mkdirSync(scratch, { recursive: true, mode: 0o700 });
    await this.#removeLeftovers();
    const place = this.#placeOf(id);
    const shell: Shell = {
      run: (command, options) => this.setting.shell.run(command, { ...options, worktree: place }),
    };
    return inScratchWorktree(place, tree, ignoredFiles, this.setting.env, async () => {
      const cwd = join(place.path, this.folder);
      mkdirSync(cwd, { recursive: true });
      const env = await environmentIn(place, this.setting.env);
      const unprepared =
        prepare && (await runShell(shell, prepare, { cwd: place.path, env, timeoutSeconds: PREPARE_SECONDS, signal }));
      const output = `worktrees.prepare failed: ${prepare}\n${unprepared}`;
      const checks = unprepared
        ? this.setting.commands.map((command) => ({ command, passed: false, output, passing: [], failing: [] }))
        : await runCommands({ ...this.setting, shell, cwd, env }, place.path);
      const { files } = await new Worktree(place, this.setting.env).changes();
      const edited = files.flatMap(({ status, path, from }) => (status === "added" ? [] : (from ?? path)));
      return { passed: checks.every(({ passed }) => passed), checks, edited };
    });
  }

  #placeOf(id: string) {
    return { id, repo: this.checkout.root, path: join(realpathSync(this.setting.scratch), id) };
  }

  /** The scratch worktrees of killed processes hold nobody's work. */
  async #removeLeftovers(): Promise<void> {
    for (const id of idsWithRefs(this.checkout)) {
      const pid = Number(/^check-(\d+)-/.exec(id)?.[1]);
      if (pid && !attempt(() => process.kill(pid, 0)))
        await new Worktree(this.#placeOf(id), this.setting.env).discard().catch(() => {});
    }
  }
}

/** Runs the commands in `cwd` itself. Paths in their output are given from `root`, so that runs can be compared. */
export async function runCommands(setting: CheckSetting, root = setting.cwd): Promise<CheckRun[]> {
  const { commands, shell, cwd, env, signal, timeoutSeconds } = setting;
  await setting.permit?.();
  const runs: CheckRun[] = [];
  for (const command of commands) {
    const result = await shell.run(command, { cwd, env, signal, timeoutSeconds, maxOutputChars: READ_CHARS });
    const whole = result.output.replaceAll(join(root, "/"), "");
    const excerpt = new Excerpt(KEPT_CHARS);
    excerpt.add(whole);
    const output = failureOf({ ...result, output: `${excerpt}` }, timeoutSeconds) ?? `${excerpt}`;
    runs.push({ command, passed: result.code === 0, output, ...readTestOutput(whole) });
  }
  return runs;
}
