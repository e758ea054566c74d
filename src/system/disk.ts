import { statfsSync } from "node:fs";

/** Linux's numbers for the file systems that several machines share. */
const SHARED_FILE_SYSTEMS = new Map([
  [0x6969, "NFS"],
  [0x517b, "SMB"],
  [0xff534d42, "SMB"],
  [0xfe534d42, "SMB"],
  [0x01021997, "9P"],
  [0x00c36400, "Ceph"],
  [0x5346414f, "AFS"],
  [0x6b414653, "AFS"],
]);

export interface Disk {
  freeBytes: number;
  /** The name of its file system, where that is known to be a network's. Only Linux tells. */
  network?: string;
}

export function diskOf(path: string): Disk {
  const { type, bavail, bsize } = statfsSync(path);
  return {
    freeBytes: bavail * bsize,
    network: process.platform === "linux" ? SHARED_FILE_SYSTEMS.get(type) : undefined,
  };
}
