import { UNKNOWN } from "../../action.ts";
import { parseOptions } from "../options.ts";
import {
  ANYTHING,
  type ArgumentCheck,
  byName,
  isComputed,
  NAMED_LIKE_OPTION,
  type Surroundings,
  startingWith,
  without,
} from "./arguments.ts";
import { forgeOnlyReads, gitOnlyLooks } from "./git.ts";
import { awkOnlyPrints, sedOnlyPrints } from "./text-scripts.ts";
import { isToolchainQuery } from "./toolchains.ts";
import { isHarmlessSetting, isOwnVariable } from "./variables.ts";

/** No argument makes one of these change anything, so their arguments may be computed. */
const HARMLESS = new Set(
  `cat head tail ls wc grep egrep fgrep echo pwd cd basename dirname realpath readlink stat du df diff cmp comm cut tr nl tac rev paste
  column fold fmt pr join expand unexpand tsort numfmt expr jq which whereis type whoami id groups uname arch nproc uptime free locale
  getconf true false : exit break continue sleep seq od hexdump hd strings readelf size zcat md5 md5sum sha1sum sha224sum sha256sum
  sha384sum sha512sum shasum b2sum cksum sum namei getfacl lsattr cal tty who lscpu lsb_release sw_vers netstat`.split(
    /\s+/,
  ),
);
/** A program elsewhere could be the project's own, under a trusted name. */
const SYSTEM_FOLDER = /^\/((usr\/(local\/)?)?s?bin|opt\/homebrew\/bin)\//;

const hasOnly = (flags: RegExp) => (args: string[]) => args.every((arg) => !/^-./.test(arg) || flags.test(arg));
/** A second operand is where the output goes. */
const hasOneOperand = (valued: string) => (args: string[]) => parseOptions(args, valued, true).operands.length < 2;

/** These only look, unless an argument says otherwise. So none may be computed in such a way that it could be an option. */
const CHECKED = new Map(
  byName<ArgumentCheck>({
    git: gitOnlyLooks,
    "gh glab": forgeOnlyReads,
    "sed gsed": sedOnlyPrints,
    "awk gawk mawk nawk": awkOnlyPrints,
    rg: without(/^--(pre|hostname-bin)/),
    "ag bat batcat": without(/^--pag(er|ing(?!=never))|^cache$|^--gen/),
    tree: without(/^-\w*[oR]/),
    file: without(/^-\w*C|^--co/),
    sort: without(/^-\w*o|^--(o|co)/),
    "base64 base32 shuf iconv": without(/^-\w*o|^--o/),
    "nm objdump": without(/^--pl|^@/),
    "eza exa lsd tokei lsblk pgrep": () => true,
    // With `e` it shows the environment of other processes.
    ps: without(/^[a-z]*e[a-z]*$|^-E|environ/),
    yq: without(/^-\w*[is]|^--(in-?place|split|front|security|from-file)|\b(load\w*|system|eval|(str)?env) *\(/),
    date: (args) =>
      parseOptions(args, "-d -r --date").operands.every((arg) => arg.startsWith("+")) &&
      without(/^-[a-z]*[sf]|^--[sf]/)(args),
    hostname: startingWith(/^(-[fs])? $/),
    uniq: hasOneOperand("-f -s -w"),
    xxd: (args) => hasOnly(/^-([lscgo][\d+-]*|[abeipuC]|ps)$/)(args) && hasOneOperand("-l -s -c -g -o")(args),
    "bzcat xzcat zstdcat zipinfo": hasOnly(/^-[1lh]$/),
    "less more": (args) => hasOnly(/^-[NRSFX]+$/)(args) && without(/^\+/)(args),
    "zgrep colordiff sdiff": hasOnly(/^-[cEFHhinsuvw]+$/),
    diff3: hasOnly(/^-m$/),
    xmllint: hasOnly(/^--(noout|format|xpath|nonet)$/),
    "cloc scc": hasOnly(/^--(by-file|json|quiet|exclude-dir=.*)$/),
    ss: hasOnly(/^-[altnpuxH46]+$/),
    lsof: (args) => hasOnly(/^-[nPt]*(i.*|p\d*|sTCP:\w+)?$/)(args) && without(/^\+/)(args),
    "gzip gunzip": startingWith(/^-(l|t|dc|cd|c) ([^-]\S* )*$/),
    unzip: startingWith(/^-(l|v|t|Z1?) ([^-]\S* )+$/),
    // A colon would name an archive on another machine.
    tar: startingWith(/^(-?[vzjJ]*t[vzjJ]*f|(-t|--list) (-f|--file)) ([^-:][^\s:]* )+$/),
    set: startingWith(/^((-[eux]+|-[eux]*o (pipefail|errexit|nounset)) )+$/),
    read: (args) => hasOnly(/^-r?d?$/)(args) && parseOptions(args, "-d").operands.every(isOwnVariable),
    export: (args) => args.length > 0 && args.every(isHarmlessSetting),

    find(args, around) {
      for (let at = 0; at < args.length; at++) {
        if (/^-(delete|ok|fprint|fls|files0)/.test(args[at] ?? "")) return false;
        if (!/^-exec(dir)?$/.test(args[at] ?? "")) continue;
        const end = args.findIndex(
          (arg, index) => index > at && (arg === ";" || (arg === "+" && args[index - 1] === "{}")),
        );
        const command = args.slice(at + 1, end);
        // A computed word could be the semicolon, and what follows it an action of find's.
        if (end === -1 || (command.some(isComputed) && command.some((arg) => /^-(delete|ok|exec|fp|fls)/.test(arg))))
          return false;
        if (!onlyLooks(withItems(command, "{}", UNKNOWN), unfed(around))) return false;
        at = end;
      }
      return true;
    },
    "fd fdfind"(args, around) {
      const at = args.findIndex((arg) => /^(-[xX]|--exec(-batch)?)$/.test(arg));
      if (!without(/^-\w*[xX]|^--exe/)(args.filter((_, index) => index !== at)) || args.includes(";")) return false;
      const item = around.hasFile(NAMED_LIKE_OPTION) ? ANYTHING : UNKNOWN;
      return (
        at === -1 ||
        onlyLooks([...args.slice(at + 1).map((arg) => arg.replace(/\{[/.]*\}/g, item)), item, item], unfed(around))
      );
    },
  }),
);

/** These know which of their arguments may be anything. */
const SELECTIVE = new Map(
  byName<ArgumentCheck>({
    // With -v or %n it sets a variable.
    printf: ([format = ""]) => !isComputed(format) && !/^-|%[^a-zA-Z%]*[hjlLtz]*n/.test(format),
    // With -v it evaluates its operand, and a computed word could be that.
    "test ["(args) {
      const mayEvaluate = (arg: string, next?: string) =>
        /^-[vR]$/.test(arg) || (arg === ANYTHING && next !== undefined && (isComputed(next) || next.includes("[")));
      return !args.some((arg, at) => mayEvaluate(arg, args[at + 1]));
    },
    // A builtin behind it, such as `read`, would go unseen by the check of variables.
    command: (args, around) => /^-[vV]$/.test(args[0] ?? "") || (args[0] !== "read" && onlyLooks(args, around)),
    env(args, around) {
      const command = args.slice(args.findIndex((arg) => !isHarmlessSetting(arg)));
      return onlyLooks(command, around);
    },
    timeout: ([seconds = "", ...command], around) => /^[\d.]+[smh]?$/.test(seconds) && onlyLooks(command, around),
    nice: (args, around) => onlyLooks(args, around),
    "sh bash": ([flag, script = ""], around) =>
      // Dash reads these otherwise than Bash does.
      flag === "-c" && !isComputed(script) && !/^[-+]|\[\[|\$'|&>|\(\(/.test(script) && around.isReadOnly(script),
    xargs(args, around) {
      const options = parseOptions(args, "-I -n -P -L -d", true);
      const own = args.slice(0, args.length - options.operands.length);
      if (own.some(isComputed) || !hasOnly(/^-[0rt]*([InPLd].*)?$|^--(null|no-run-if-empty)$/)(own)) return false;
      const item = !options.has("-d") && around.isFedNames() ? UNKNOWN : ANYTHING;
      const [slot, ...others] = options.values("-I");
      const command = options.operands.length > 0 ? options.operands : ["echo"];
      // A later -n or -L turns -I off, and the items then go at the end.
      const appends = !slot || options.has("-n -L");
      return (
        others.length === 0 &&
        onlyLooks(
          [...(slot ? withItems(command, slot, item) : command), ...(appends ? [item, item] : [])],
          unfed(around),
        )
      );
    },
  }),
);

const unfed = (around: Surroundings): Surroundings => ({ ...around, isFedNames: () => false });

/** A slot on its own may stand for several items, and one after a dash for any option. */
const withItems = (command: string[], slot: string, item: string) =>
  command.flatMap((arg) => (arg === slot ? [item, item] : arg.replaceAll(slot, arg.startsWith("-") ? ANYTHING : item)));

/** Whether a program with these arguments is known to change nothing. */
export function onlyLooks([program = "", ...args]: string[], around: Surroundings): boolean {
  const name = program.replace(SYSTEM_FOLDER, "");
  if (HARMLESS.has(name)) return true;
  const selective = SELECTIVE.get(name);
  if (selective) return selective(args, around);
  if (args.some((arg) => arg.includes(ANYTHING))) return false;
  return CHECKED.get(name)?.(args, around) || isToolchainQuery([name, ...args], around);
}
