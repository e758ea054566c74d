import { existsSync, mkdirSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { ProjectOptions } from "../../app/project.ts";
import { ENTRY_ENDING } from "../../cline/files/plugin-files.ts";
import type { Model } from "../../ledger/run.ts";
import { messageOf } from "../../system/errors.ts";
import { clip } from "../../text/clip.ts";
import { about, error, type Finding, info, type Observation, ok, warning, withScratch } from "../check.ts";
import { loadBudgetMs, Probe } from "../probe/probe.ts";
import {
  type BuilderTrial,
  HOOK_MS,
  HOOK_NAMES,
  type HookTrial,
  type Load,
  type LoadRequest,
} from "../probe/protocol.ts";
import { seconds } from "../wording.ts";
import { clashes, type PluginEntry } from "./clashes.ts";
import { diagnose, tryLoading } from "./diagnosis.ts";
import { readImports } from "./imports.ts";
import { manifestFaults } from "./layout.ts";
import { usualModel } from "./usual-model.ts";

const SLOW_BUILD_MS = 100;

export interface CheckedEntry extends PluginEntry {
  hooks: HookTrial[];
  builders: BuilderTrial[];
  logs: string[];
}

/** Loads the plugin at `typed`, and calls its hooks and builders on samples. Its tools and commands are not called. */
export async function checkPlugin(
  typed: string,
  { paths, env, cwd }: ProjectOptions,
  asked: Partial<Model>,
): Promise<{ findings: Finding[]; entries: CheckedEntry[] }> {
  const path = resolve(cwd, typed);
  if (!existsSync(path)) throw new Error(`${path} does not exist.`);
  const isFolder = statSync(path).isDirectory();
  if (!isFolder && !ENTRY_ENDING.test(path))
    throw new Error(`${path} is neither a folder nor a .js or .ts file, so Cline would not load it.`);
  const usual = usualModel(paths);
  const model = { providerId: asked.providerId ?? usual.providerId, modelId: asked.modelId ?? usual.modelId };

  return withScratch(async (scratch) => {
    // What a plugin saves of the samples must not land among the user's files.
    const workspace = join(scratch, "workspace");
    mkdirSync(workspace);
    const probe = new Probe({ ...env, CLINE_DATA_DIR: join(scratch, "data") }, workspace);
    try {
      const findings = about(path, isFolder ? manifestFaults(path) : []);
      const entries: CheckedEntry[] = [];
      for (const entry of (await probe.ask((remote) => remote.discover({ path }))).entries) {
        const request = { entry, cwd: workspace, sessionId: "check", ...model };
        const load = await tryLoading(probe, request);
        const checked = {
          path: entry,
          ...load,
          ...(await exercise(probe, request, load)),
          logs: await probe.release(),
        };
        entries.push(checked);
        findings.push(
          ...about(relative(path, entry) || path, [
            ...diagnose(load, await readImports(entry), loadBudgetMs(env)),
            ...checked.hooks.map(judgeHook),
            ...checked.builders.flatMap(judgeBuilder),
            info(
              checked.logs.length > 0
                ? ["logged:", ...checked.logs].join("\n")
                : "logged nothing. Cline discards console.log: use ctx.logger",
            ),
          ]),
        );
      }
      const nothing = error(
        "holds no plugin",
        "Cline finds no .js or .ts entry here.",
        "`crew new plugin DIR` writes one to start from.",
      );
      return { findings: [...findings, ...about(path, entries.length > 0 ? clashes(entries) : [nothing])], entries };
    } finally {
      probe.close();
    }
  });
}

async function exercise(probe: Probe, request: LoadRequest, { registered }: Load) {
  const hooks: HookTrial[] = [];
  const builders: BuilderTrial[] = [];
  const failed = (name: string) => (fault: unknown) => ({ name, ms: 0, error: messageOf(fault) });
  for (const name of HOOK_NAMES.filter((name) => registered?.hooks.includes(name)))
    hooks.push(await probe.ask((remote) => remote.tryHook(request, name)).catch(failed(name)));
  for (const [index, name] of (registered?.builders ?? []).entries())
    builders.push({
      sample: "",
      ...(await probe.ask((remote) => remote.tryBuilder(request, index)).catch(failed(name))),
    });
  return { hooks, builders };
}

function judgeHook({ name, ms, error: fault }: HookTrial): Observation {
  const time = `${seconds(ms)} of ${seconds(HOOK_MS)}`;
  const timeOut = "At the limit Cline kills the plugin's worker, and goes on as if there were no hook.";
  const faster = "Move the slow work into a tool, or start it without awaiting it.";
  if (fault?.includes("timed out")) return error(`${name} ran out of its ${seconds(HOOK_MS)}`, timeOut, faster);
  if (fault)
    return error(
      `${name} failed on a sample`,
      clip(fault, 1_000),
      "Catch the error. After five in a row, Cline switches the plugin off.",
    );
  return ms >= HOOK_MS / 2
    ? warning(`${name} is near its limit: ${time}`, timeOut, faster)
    : ok(`${name} took ${time}`);
}

function judgeBuilder({ name, ms, sample, error: fault, impureOn, orphan }: BuilderTrial): Observation[] {
  const builder = `the builder ${clip(name, 100)}`;
  if (fault)
    return [
      error(
        `${builder} failed on a sample`,
        clip(fault, 1_000),
        "Correct it. Cline sends the messages unchanged when it fails.",
      ),
    ];
  const time = `${builder} took ${ms} ms on ${sample}`;
  const faults = [
    ms > SLOW_BUILD_MS &&
      warning(
        `${time}, over ${SLOW_BUILD_MS} ms`,
        "Cline calls it twice for every request.",
        "Return early when there is nothing to do, and keep I/O out of it.",
      ),
    impureOn !== undefined &&
      warning(
        `${builder} is impure`,
        `The same ${impureOn} gave different answers. That spoils the provider's prompt cache, and Cline counts other messages than it sends.`,
        "Derive the answer from the messages alone: no clock, counter or random value.",
      ),
    orphan !== undefined &&
      error(
        `${builder} leaves orphans`,
        `In its answer ${orphan}. Providers refuse a result without its call.`,
        "Keep or drop a tool call and its result together.",
      ),
  ].filter((observation) => observation !== false);
  return faults.length > 0 ? faults : [ok(`${time}, is pure and leaves no orphans`)];
}
