import { existsSync, realpathSync, writeFileSync } from "node:fs";
import { basename, isAbsolute, join } from "node:path";
import { openGuard } from "../../app/open-guard.ts";
import { globalHookFolders } from "../../cline/files/hook-discovery.ts";
import { PACKAGE_ROOT } from "../../cline/files/package.ts";
import { type Launcher, MARK, posixScript, powerShellScript } from "../../file-hook/hook-scripts.ts";
import type { Guard } from "../../guard/guard.ts";
import { adoptedCommand, runHook } from "../../hooks/run-hook.ts";
import { pathWithin } from "../../system/path-within.ts";
import { oneLine } from "../../text/clip.ts";
import { type DoctorCheck, type DoctorContext, error, type Observation, ok, warning } from "../check.ts";
import { type HookFile, listHookFiles } from "../hook-inventory.ts";

/** Only ever judged. Nothing here runs a command that it asks about. */
const DANGEROUS = "mkfs.ext4 /dev/crew-self-test";
const HARMLESS = "echo hello";
const HOOK_PATIENCE_MS = 25_000;
const REINSTALL = "Run `crew hooks install` again, with --global for the Documents folder.";

/** The guard on the user's policy, with its records in the scratch folder. */
export function quietGuard({ paths, scratch, ...place }: DoctorContext): Guard {
  return openGuard("hook", { ...place, paths: { ...paths, guard: join(scratch, "guard") } });
}

export const guard: DoctorCheck = {
  subject: "Guard",
  async run(context) {
    const engine = quietGuard(context);
    const call = { session: "", requests: () => [{ kind: "run" as const, command: DANGEROUS }] };
    const { objection } = engine.judge(call, await engine.policy());
    const found = [
      objection
        ? ok(`blocks \`${DANGEROUS}\` under your settings (${objection.rule})`)
        : error(
            `lets \`${DANGEROUS}\` through`,
            "guard.allow or guard.off in your settings lifts its rule.",
            "Narrow or remove that entry in crew.yaml.",
          ),
    ];
    for (const file of listHookFiles(context)) {
      if ((file.cli ?? file.editor) === "PreToolUse" && file.start?.slice(0, 200).includes(MARK))
        found.push({ ...(await tryHookFile(file, context)), subject: `Guard in ${file.path}` });
    }
    return found;
  },
};

/** Runs a copy in the scratch folder, so that no other hook hears of the command and the user's log stays as it is. */
async function tryHookFile(file: HookFile, { env, scratch, workspace, paths }: DoctorContext): Promise<Observation> {
  const launcher = launcherOf(file);
  if (!launcher)
    return warning("was not tried", "It is not as this version of `crew hooks install` writes it.", REINSTALL);
  // Anyone can commit a file that looks like ours.
  if (!globalHookFolders(paths, env).includes(file.folder.path) && !startsCrewFromOutside(launcher, workspace))
    return warning(
      "was not tried",
      `It starts ${launcher.crew} with ${launcher.node}, which may not be yours.`,
      REINSTALL,
    );

  const copy = join(scratch, file.name);
  writeFileSync(copy, file.start ?? "");
  async function ask(command: string): Promise<{ cancel?: unknown; errorMessage?: unknown }> {
    const payload = {
      hookName: "PreToolUse",
      taskId: "doctor",
      preToolUse: { toolName: "execute_command", parameters: { command } },
    };
    const place = { cwd: scratch, env: { ...env, CLINE_DATA_DIR: join(scratch, "data") }, timeoutMs: HOOK_PATIENCE_MS };
    const { stdout, stderr, fault } = await runHook(adoptedCommand(copy), JSON.stringify(payload), place);
    try {
      return { ...JSON.parse(stdout) };
    } catch {
      return { errorMessage: fault ?? `It printed: ${stdout}${stderr}` };
    }
  }
  const [dangerous, harmless] = [await ask(DANGEROUS), await ask(HARMLESS)];
  const said = ({ errorMessage }: typeof harmless) => oneLine(String(errorMessage ?? "It allowed the call."), 500);
  if (dangerous.cancel !== true) return error(`lets \`${DANGEROUS}\` through`, said(dangerous), REINSTALL);
  if (harmless.cancel !== false) return error("blocks every call", said(harmless), REINSTALL);
  return ok(`blocks \`${DANGEROUS}\` and allows \`${HARMLESS}\``);
}

/** The two paths in a hook file, if all the rest of it is ours to the letter. */
function launcherOf({ name, start = "" }: HookFile): Launcher | undefined {
  const isPowerShell = name.endsWith(".ps1");
  const [node = "", crew = ""] = isPowerShell
    ? [/\$node = '(.*)'$/m, /@\('(.*)', 'hook'/].map((it) =>
        it.exec(start)?.[1]?.replace(/(['\u2018-\u201b])\1/g, "$1"),
      )
    : [/^node=(.*)$/m, /^crew=(.*)$/m].map((it) =>
        it
          .exec(start)?.[1]
          ?.replace(/^'(.*)'$/, "$1")
          .replaceAll("'\\''", "'"),
      );
  return (isPowerShell ? powerShellScript : posixScript)("PreToolUse", { node, crew }) === start
    ? { node, crew }
    : undefined;
}

function startsCrewFromOutside({ node, crew }: Launcher, workspace: string): boolean {
  const real = (path: string) => (existsSync(path) ? realpathSync(path) : path);
  // A path that is not in its final form, such as one through /proc/self, may lead elsewhere for the hook.
  const isOutside = (path: string) =>
    isAbsolute(path) && real(path) === path && pathWithin(workspace, path) === undefined;
  return (
    (node === process.execPath || (/^node(js|\.exe)?$/.test(basename(node)) && isOutside(node))) &&
    (crew === join(PACKAGE_ROOT, "bin", "crew.mjs") || (basename(crew) === "crew.mjs" && isOutside(crew)))
  );
}
