import type { Program } from "../shell.ts";
import { BUILTINS } from "./builtins.ts";
import { FILE_TOOLS } from "./file-tools.ts";
import { fd, find } from "./find.ts";
import { git } from "./git.ts";
import { INTERPRETERS } from "./interpreters.ts";
import { NETWORK_TOOLS } from "./network.ts";
import { PRINTERS } from "./printers.ts";
import { READERS } from "./readers.ts";
import { WRAPPERS } from "./wrappers.ts";

const PROGRAMS = new Map<string, Program>(
  Object.entries({
    ...BUILTINS,
    ...PRINTERS,
    ...READERS,
    ...FILE_TOOLS,
    ...NETWORK_TOOLS,
    ...WRAPPERS,
    ...INTERPRETERS,
    find,
    fd,
    git,
  }),
);

/** Nothing for a program whose effects on files the guard does not know. */
export function programNamed(name: string): Program | undefined {
  return PROGRAMS.get(name) ?? PROGRAMS.get(name.replace(/[\d.]{1,8}$/, ""));
}
