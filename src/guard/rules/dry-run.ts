import type { ProgramRun } from "../action.ts";

const ANY_PROGRAM =
  /^(--?help|--dry-?run(=(?!none|false).+)?|--(no-act|noop|pretend|simulate|list-only|preview-only|assumeno|generate-cli-skeleton)|--?what-?if)$/i;

/** Options that mean "only show" to one program, and something else to the next. */
const BY_PROGRAM: [program: RegExp, option: RegExp][] = [
  [/^(mkfs\.ext\d|mke2fs|e2fsck|wipefs|zfs|rclone|gsutil|make|just|cargo)$/, /^-[afrRvp]*n[afrRvp]*$/],
  [/^(mkfs\.xfs|newfs\w*)$/, /^-N$/],
  [/^(lv|vg|pv)remove$/, /^(-t|--test)$/],
  [/^apt(-get)?$/, /^(-s|--just-print)$/],
  [/^shutdown$/, /^(-[ck]|\/a|--show)$/],
  [/^(reboot|poweroff|halt)$/, /^(-w|--wtmp-only)$/],
  [/^sfdisk$/, /^(-n|-[dJVsFg]|--(dump|json|verify|show-size|list-free))$/],
  [/^sgdisk$/, /^(-P|--pretend)$/],
  [/^kill$/, /^-0$/],
  [/^ansible-playbook$/, /^(-C|--check|--syntax-check)$/],
];

/** Whether a command only says what it would do. */
export function isDryRun({ name, args }: Pick<ProgramRun, "name" | "args">): boolean {
  const own = BY_PROGRAM.find(([program]) => program.test(name))?.[1];
  if (args.some((arg) => ANY_PROGRAM.test(arg) || own?.test(arg))) return true;
  const last = args.at(-1) ?? "";
  // To these, -h means halt.
  return last === "-h"
    ? !/^(shutdown|reboot|poweroff|halt)$/.test(name)
    : last === "--version" || (name === "aws" && last === "help");
}
