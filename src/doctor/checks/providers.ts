import { existsSync } from "node:fs";
import { openProject } from "../../app/project.ts";
import { defaultModel } from "../../cline/files/default-model.ts";
import type { Paths } from "../../cline/files/paths.ts";
import { readProviders } from "../../cline/files/user-files.ts";
import { chooseModel, modelName } from "../../crew/models/choice.ts";
import { messageOf } from "../../system/errors.ts";
import { readJsonFile } from "../../system/json-file.ts";
import { type DoctorCheck, type DoctorContext, error, info, type Observation, ok, warning } from "../check.ts";
import { some } from "../wording.ts";
import { settingsOrDefaults } from "./configuration.ts";

const SIGN_IN = "Run `cline auth`.";

export const providers: DoctorCheck = {
  subject: "Providers",
  run(context) {
    const { paths } = context;
    // The parser's own message would quote the file, keys and all.
    if (existsSync(paths.providers) && !readJsonFile(paths.providers))
      return [
        error(
          "Cline sees none",
          `${paths.providers} cannot be read as JSON.`,
          `Mend the file, or move it away. ${SIGN_IN}`,
        ),
      ];
    if (readProviders(paths).size === 0)
      return [
        warning("none is set up, so `crew run` has no model", `${paths.providers} has no key or sign-in.`, SIGN_IN),
      ];
    return presetsByModel(context);
  },
};

export const bypassingProviders: DoctorCheck = {
  subject: "Providers",
  run: ({ paths }) =>
    [...readProviders(paths)]
      .filter(([, { runsOwnTools }]) => runsOwnTools)
      .map(([id]) =>
        warning(
          `${id} bypasses the guard and every other hook`,
          "It is an agent program that runs its own tools, and Cline calls no hook for those.",
          "Use another provider for work that must be guarded, or set up that program's own hooks.",
        ),
      ),
};

/** What each preset would run on, were it started from Cline's last used model. */
async function presetsByModel(context: DoctorContext): Promise<Observation[]> {
  const project = openProject(context);
  const providers = project.providers();
  const settings = settingsOrDefaults(project.sources);
  const parent = usualModel(context.paths);
  if (typeof parent === "string")
    return [warning(`${some([...providers.keys()])} set up, but no model is chosen`, parent, SIGN_IN)];

  const served = new Map<string, string[]>();
  const problems: Observation[] = [];
  const used = new Set<string>();
  for (const preset of project.catalog.presets.list().entries) {
    const fix = `Set that provider up with \`cline auth\`, or change ${preset.path}.`;
    try {
      const { model, notes } = await chooseModel({
        call: {},
        preset,
        settings,
        parent,
        providers,
        models: project.models,
      });
      served.set(modelName(model), [...(served.get(modelName(model)) ?? []), preset.name]);
      used.add(model.providerId);
      if (preset.providerId && preset.providerId !== model.providerId && preset.source !== "bundled" && notes[0])
        problems.push(warning(`${preset.name} does not get its own provider`, notes[0], fix));
    } catch (fault) {
      problems.push(
        error(
          `${preset.name} has no model`,
          messageOf(fault),
          "Set CLINE_SUBAGENT_MODEL_ID, or give the preset a modelId.",
        ),
      );
    }
  }
  const unset = [...used].filter((id) => !providers.has(id));
  const idle = [...providers.keys()].filter((id) => !used.has(id));
  return [
    ...[...served].map(([model, names]) => ok(`${model} serves ${some(names.sort())}`)),
    ...(idle.length > 0 ? [info(`set up, and serving no preset: ${some(idle)}`)] : []),
    ...unset.map((id) =>
      error(`${id} is not set up`, "CLINE_SUBAGENT_PROVIDER_ID names it.", `Unset the variable. Or: ${SIGN_IN}`),
    ),
    ...problems,
  ];
}

function usualModel(paths: Paths) {
  try {
    return defaultModel(paths, {});
  } catch (fault) {
    return messageOf(fault);
  }
}
