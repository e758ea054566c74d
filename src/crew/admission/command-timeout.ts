import type { Catalog } from "../../catalog/catalog.ts";
import type { Preset } from "../../catalog/definitions.ts";
import type { Settings } from "../../settings/schema.ts";

/** A preset's time for a command wins over that of the settings, but an untrusted project's can only shorten it. */
export function commandTimeoutOf(
  preset: Preset,
  catalog: Catalog,
  settings: Settings,
): { seconds?: number; notes: string[] } {
  const seconds = preset.commandTimeoutSeconds;
  const usual = settings.commandTimeoutSeconds;
  if (!seconds || seconds <= usual || catalog.isTrusted(preset)) return { seconds, notes: [] };
  return { notes: [`${preset.path}: commandTimeoutSeconds is held to ${usual} until \`crew trust\`.`] };
}
