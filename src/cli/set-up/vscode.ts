import { join } from "node:path";
import { onlyTheUserCan } from "../../app/only-user.ts";
import { isMissing, messageOf } from "../../system/errors.ts";
import { adviceFor, findPluginNode } from "../../vscode/advice.ts";
import { type EditorSearch, type Extension, findExtensions } from "../../vscode/editors.ts";
import { BOOTSTRAP, type Inspection, inspect, someOf, targetsOf } from "../../vscode/inspect.ts";
import { type ProbeHost, probe } from "../../vscode/probe.ts";
import { type Runtime, runtimeOf, stage, unstage } from "../../vscode/staging.ts";
import { confirm } from "../confirm.ts";
import { say } from "../terminal.ts";

const WARNING = `After the repair, any repository that you open can run code as you: Cline loads the plugins in its
.cline/plugins when a task starts there, and does not ask first.`;
const WITHOUT_PLUGINS = "crew mcp install brings the crew without plugins.";

export interface RepairOptions {
  extensionsDir?: string;
  dryRun?: boolean;
  undo?: boolean;
  yes?: boolean;
}

type Plan = Inspection & { extension: Extension };

/** One extension's failure does not stop the others, but it does fail the command. */
export async function repairCommand({ extensionsDir, dryRun = false, undo, yes }: RepairOptions): Promise<void> {
  if (!dryRun) onlyTheUserCan(undo ? "undo the repair" : "repair the extension");
  const search = { env: process.env, extensionsDir };
  const { editors, extensions, problems } = findExtensions(search);
  for (const { editor, error } of problems)
    fail(`${editor.extensionsDir} ${isMissing(error) ? "is not a folder." : `cannot be read: ${messageOf(error)}`}`);
  if (undo) return undoAll(extensions, dryRun);

  const current = extensions.filter(({ isObsolete }) => !isObsolete);
  if (current.length > 0) return repairAll(current, search, { dryRun, yes });
  if (problems.length > 0) return;
  const searched = editors.map((editor) => editor.extensionsDir).join(" or ");
  const found = searched ? `There is no Cline extension in ${searched}.` : "No editor was found.";
  throw new Error(`${found} If the extension is elsewhere, pass its folder as --extensions-dir.`);
}

async function repairAll(extensions: Extension[], search: EditorSearch, { dryRun, yes }: RepairOptions): Promise<void> {
  const runtime = runtimeOf(import.meta.resolve("@cline/core"));
  const plans = extensions.flatMap((extension) => planFor(extension, runtime) ?? []);
  if (plans.some(({ state }) => state === "repairable")) {
    say(`\n${WARNING}`);
    if (!dryRun && !yes && !(await confirm("Repair?", "repair what is listed")))
      throw new Error("Nothing was changed.");
  }

  const node = await findPluginNode(search.env);
  // A Node that is unfit gets advice below, and says nothing about the files.
  const host = { node: node.fault ? process.execPath : node.command, env: search.env };
  const withLoader = plans.filter(({ state }) => state !== "no-loader" && state !== "foreign");
  const working: Extension[] = [];
  for (const plan of withLoader) if (dryRun || (await carryOut(plan, runtime, host))) working.push(plan.extension);

  for (const { subject, summary, cause, fix } of adviceFor(working, node, search))
    say(`\n${cause ? `WARNING: ${cause}` : `${subject}:`}\n  ${summary}\n  ${fix}`);
  if (dryRun) say("\nThis was a dry run: nothing was changed.");
  else if (withLoader.some(({ state, extension }) => state === "repairable" && working.includes(extension)))
    say("\nReload the editor's window. Repair again after each update of the extension; --undo takes it back.");
}

/** Says what state the extension is in, and what would be done about it. */
function planFor(extension: Extension, runtime: Runtime): Plan | undefined {
  let found: Inspection;
  try {
    found = inspect(extension);
  } catch (error) {
    return void fail(`${extension.title} cannot be read: ${messageOf(error)}`);
  }
  if (found.state === "repaired" && found.runtime !== runtime.version)
    found = { state: "repairable", target: found.target, cause: `An earlier repair staged SDK ${found.runtime}.` };
  const tell = (state: string, ...lines: string[]) => [`${extension.title}: ${state}`, ...lines].join("\n  ");
  if (found.state === "no-loader") fail(tell("no loader", `${found.cause} Update it.`, WITHOUT_PLUGINS));
  if (found.state === "foreign")
    fail(tell("foreign files", found.cause, "They are left alone. Move them away, or reinstall the extension."));
  if (found.state === "fine") say(tell("already fine", `It has ${found.bootstrap}.`));
  if (found.state === "repaired") say(tell("repaired by crew", `${found.target} holds SDK ${found.runtime}.`));
  if (found.state === "repairable") {
    const deed = `The repair adds the ${runtime.files.length} files of SDK ${runtime.version}'s plugin runtime to`;
    say(tell("repairable", found.cause, `${deed} ${found.target}.`));
  }
  return { ...found, extension };
}

/** Repairs what needs it, and puts the rest to the same proof. Resolves to whether the probe plugin ran. */
async function carryOut(plan: Plan, runtime: Runtime, host: ProbeHost): Promise<boolean> {
  const { title } = plan.extension;
  const prove = async (bootstrap: string) =>
    `a probe plugin loaded in ${await probe(bootstrap, host)} ms and found the SDK`;
  try {
    if (plan.state === "repairable") say(`\nRepaired ${title}: ${await stage(runtime, plan.target, prove)}.`);
    if (plan.state === "repaired") say(`\nTested ${title}: ${await prove(join(plan.target, BOOTSTRAP))}.`);
    if (plan.state === "fine") say(`\nTested ${title}: ${await prove(plan.bootstrap)}.`);
    return true;
  } catch (error) {
    const outcome =
      plan.state === "repairable" ? "was not repaired, and the attempt was rolled back" : "failed the test";
    const hint = plan.state === "fine" ? "\n  If it was patched by hand, reinstall it and repair it then." : "";
    fail(`\n${title} ${outcome}.\n  ${causeOf(error)}${hint}`);
    return false;
  }
}

function undoAll(extensions: readonly Extension[], dryRun: boolean): void {
  let found = false;
  for (const extension of extensions) {
    for (const target of targetsOf(extension)) {
      try {
        const removal = unstage(target, dryRun);
        if (!removal) continue;
        say(`${extension.title}: ${dryRun ? "would remove" : "removed"} ${removal.removed} files from ${target}.`);
        if (removal.kept.length > 0) fail(`  Kept, because changed after the repair: ${someOf(removal.kept)}.`);
      } catch (error) {
        fail(`${extension.title}: ${causeOf(error)}`);
      }
      found = true;
    }
  }
  if (!found) say("There is no repair to undo.");
  else if (!dryRun && !process.exitCode) say("Reload the editor's window.");
}

function causeOf(error: unknown): string {
  const isReadOnly = ["EACCES", "EPERM", "EROFS"].includes((error as NodeJS.ErrnoException).code ?? "");
  return isReadOnly ? `The folder is read-only, in use or another user's: ${messageOf(error)}` : messageOf(error);
}

function fail(text: string): void {
  say(text);
  process.exitCode = 1;
}
