import * as z from "zod";

/** From the loosest to the tightest. */
const MODES = ["off", "auto", "on"] as const;
const MAX_ENTRIES = 200;
const HOST = /^((\*\.(?=.+\.))?[a-z\d_-]+(\.[a-z\d_-]+)*|\[[a-f\d:]+\])(:[1-9]\d{0,4})?$/;

export interface SandboxSettings {
  mode: (typeof MODES)[number];
  /** What a builder may write beyond its usual places, as typed. */
  write: string[];
  /** The hosts that a builder may reach. Absent: all. */
  network?: string[];
}

const listOf = (entry: z.ZodType<string>) =>
  z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(entry).max(MAX_ENTRIES)).optional();

const asMode = (value: unknown) =>
  typeof value === "boolean" ? MODES[value ? 2 : 0] : typeof value === "string" ? value.trim().toLowerCase() : value;

const path = z
  .string()
  .trim()
  .max(4096)
  .transform((text) => text.replace(/\/\*{1,2}$/, ""))
  .refine((text) => text !== "" && !text.includes("*"), "expected a file or a folder, without wildcards");

const host = z
  .string()
  .trim()
  .toLowerCase()
  .max(260)
  .regex(HOST, "expected a host such as example.com, *.example.com or localhost:5432, without https:// or a path");

export const sandboxField = z.preprocess(
  (value) => (typeof value === "string" || typeof value === "boolean" ? { mode: value } : value),
  z.strictObject({ mode: z.preprocess(asMode, z.enum(MODES)).optional(), write: listOf(path), network: listOf(host) }),
);

/** The part of `wanted` that allows no more than `now`. `onIgnored` hears of each key that asked for more. */
export function tighterSandbox(
  { mode, write, network }: Partial<SandboxSettings>,
  now: SandboxSettings,
  onIgnored: (key: string) => void,
): SandboxSettings {
  const within = (key: string, wanted: string[], isAllowed: (entry: string) => boolean) => {
    if (!wanted.every(isAllowed)) onIgnored(key);
    return wanted.filter(isAllowed);
  };
  const isLooser = mode !== undefined && MODES.indexOf(mode) < MODES.indexOf(now.mode);
  if (isLooser) onIgnored("mode");
  const isListed = (entry: string) => now.network?.some((listed) => covers(listed, entry)) ?? true;
  const paths = write && within("write", write, (entry) => now.write.includes(entry));
  return {
    mode: mode && !isLooser ? mode : now.mode,
    write: paths && paths.length === write.length ? paths : now.write,
    network: network ? within("network", network, isListed) : now.network,
  };
}

function covers(listed: string, entry: string): boolean {
  const wanted = /:\d+$/.test(listed) ? entry : entry.replace(/:\d+$/, "");
  return listed === wanted || (listed.startsWith("*.") && wanted.endsWith(listed.slice(1)));
}
