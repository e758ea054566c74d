import { constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import { inspectLedger, NEWEST_FORMAT } from "../../app/inspect-ledger.ts";
import { type Disk, diskOf } from "../../system/disk.ts";
import { messageOf } from "../../system/errors.ts";
import { counted } from "../../text/figures.ts";
import { type DoctorCheck, error, info, type Observation, ok, warning } from "../check.ts";
import { isAllowed } from "../programs.ts";
import { IS_NODE_NEW_ENOUGH } from "./programs.ts";

const LOW_MB = 100;

/** SQLite shares its log through memory and relies on file locks, and neither works across machines. */
export function diskFindings(folder: string, { network, freeBytes }: Disk): Observation[] {
  const move = "Set CLINE_DATA_DIR to a folder on a local disk.";
  const freeMb = Math.floor(freeBytes / 2 ** 20);
  const shared = `${folder} is on ${network}, where locks are unreliable and the ledger can be damaged.`;
  const low = "A run is interrupted when the ledger cannot be written.";
  return [
    network
      ? warning("the ledger needs a local disk", shared, move)
      : info("the ledger needs a local disk; do not keep it on a network share or in a synced folder"),
    ...(freeMb < LOW_MB
      ? [warning(`its disk has only ${freeMb} MB free`, low, "Free some space, or run crew clean.")]
      : []),
  ];
}

export const ledger: DoctorCheck = {
  subject: "Ledger",
  async run({ paths: { ledger: file } }) {
    let nearest = dirname(file);
    while (!existsSync(nearest)) nearest = dirname(nearest);
    return [...(await fileFindings(file, nearest)), ...diskFindings(nearest, diskOf(nearest))];
  },
};

/** `nearest` is the closest of its folders that exists. */
async function fileFindings(file: string, nearest: string): Promise<Observation[]> {
  const locked = [nearest, file].find((path) => existsSync(path) && !isAllowed(path, constants.W_OK));
  if (locked)
    return [error("no run can be recorded", `You may not write to ${locked}.`, "Make it yours and writable.")];
  if (!existsSync(file)) return [ok("none yet; the first subagent makes it")];
  if (!IS_NODE_NEW_ENOUGH) return [info(`${file} was not opened, because this Node has no SQLite`)];
  try {
    const { format, runs } = await inspectLedger(file);
    if (format <= NEWEST_FORMAT) return [ok(`${file} is whole, with ${counted(runs, "run")}`)];
    const cause = `It has format ${format}, and this version reads up to ${NEWEST_FORMAT}.`;
    return [error(`${file} is from a newer cline-crew`, cause, "Upgrade cline-crew.")];
  } catch (fault) {
    const cause = messageOf(fault);
    if (/\blocked\b/.test(cause))
      return [warning(`${file} was not checked`, "Another process holds it locked.", "Try again when that has ended.")];
    return [
      error(
        `${file} is damaged`,
        cause,
        "Move it away, with its -wal and -shm files, to start anew. Its runs go with it.",
      ),
    ];
  }
}
