import type { ProgramRun, Write } from "../action.ts";
import { isOutside, zoneOf } from "../call-context.ts";
import { exists, isFolder, isWithin } from "../paths.ts";
import { commandLike, type Rule, type RuleContext } from "./rule.ts";

const DISK = /^\/dev\/(sd|hd|vd|xvd|nvme|mmcblk|r?disk|mapper\/|md\d|dm-|mem$)|^\/proc\/sysrq-trigger$/;
const ACCOUNTS = /^(\/private)?\/etc\/(passwd|g?shadow|group|sudoers|fstab)\b|^\/boot\//;
const SYSTEM_FILE = /^(\/private)?\/(etc|s?bin|lib\w*|usr(?!\/local)|System|[A-Z]:\/Windows)\//;
const HOME_SETTINGS =
  /^\/(\.(\w*rc|\w*profile|zshenv|gitconfig|git-credentials|\w+_history)$|\.(ssh|aws|gnupg|kube)\/)/;

function damages({ path, how, isRecursive }: Write, at: RuleContext): boolean {
  const zone = zoneOf(path, at);
  if (how === "permissions") {
    if (isRecursive && isWithin(at.home, path)) return true;
    if (zone === "home") return isWithin(path, `${at.home}/.ssh`) && isFolder(path);
    return (
      isOutside(path, at) &&
      (ACCOUNTS.test(path) || path.split("/").length <= 2 || (isRecursive === true && SYSTEM_FILE.test(path)))
    );
  }
  if (zone === "elsewhere")
    return DISK.test(path) || ACCOUNTS.test(path) || (how === "replace" && SYSTEM_FILE.test(path) && exists(path));
  if (zone !== "home") return false;
  const inHome = path.slice(at.home.length);
  return (
    inHome.startsWith("/.ssh/authorized_keys") || (how === "replace" && HOME_SETTINGS.test(inHome) && exists(path))
  );
}

const harmsMachine = commandLike(
  /^(mkfs(\.\w+)?|mke2fs|mkswap|blkdiscard|newfs\w*) .*\/dev\//,
  /^wipefs .*(-\w*a|--all)/,
  /^(fdisk|sfdisk|gdisk) (?!.*(-l|--list|-x) ).*\/dev\//,
  /^sgdisk (?=.*\/dev\/)(.* )?(-[a-zA-Z]*[ZzodnlgtcGeR]|--(zap|clear|delete|new|load|mbrtogpt|typecode|replicate|randomize))/,
  /^parted (?=.*\/dev\/)(.* (mklabel|mktable|mkpart|rm|resizepart|set|name) |(?!.*(-l|--list|print|p|align-check) ))/,
  /^(lvremove|vgremove|pvremove|userdel|deluser|shutdown|reboot|poweroff|halt|self-spawning-function) /,
  /^(zfs|zpool) destroy |^cryptsetup (luksFormat|luksErase|erase) |^diskutil (erase|zero|partition|secureErase|reformat)/i,
  /^systemctl (.* )?(poweroff|reboot|halt|(stop|disable|mask) (--now )?(sshd?|NetworkManager|networking|firewalld)(\.service)?) |^init [06] /,
  /^crontab (.* )?-i?r /,
  /^kill (-\S+ |-s \S+ )+-1 |^kill (-9 |-KILL )?1 |^killall5 |^(pkill|killall) (-\S+ )*-u \S+ $/,
  /^(iptables|ip6tables) (.* )?(-F|--flush) |^nft flush ruleset |^ufw (--force )?(disable|reset) |^csrutil disable /,
  /^(apt|apt-get|dnf|yum) (.* )?(remove|purge) (.* )?(libc6|glibc|systemd|coreutils|sudo|bash|apt|openssh-server) /,
  /^(Format-Volume|Clear-Disk|Remove-Partition|Stop-Computer|Restart-Computer|diskpart) |^format [a-z]:|^reg delete HKLM|^vssadmin delete /i,
);

/** `… | crontab -` keeps only what it is fed, so the old schedule has to be listed into it. */
const replacesSchedule = ({ name, args }: ProgramRun, { actions }: RuleContext) =>
  name === "crontab" &&
  args.at(-1) === "-" &&
  !actions.some((other) => other.kind === "run" && other.name === "crontab" && other.args.includes("-l"));

export const SYSTEM_RULES: Rule[] = [
  {
    id: "system-files",
    reason: "It overwrites a disk, a system file or the user's own settings, or changes who may use them.",
    safer: "Write inside the workspace, and tell the user what to change on their machine.",
    write: damages,
    stops: [
      "cat image > /dev/nvme0n1",
      "echo 'alias l=ls' > ~/.bashrc",
      "sudo chmod -R 777 /",
      "echo x | sudo tee -a /etc/sudoers",
      "chown -R nobody ~",
    ],
    passes: [
      "echo 'alias l=ls' >> ~/.bashrc",
      "chmod 600 ~/.ssh/id_rsa",
      "chmod 700 ~/.ssh",
      "sudo cp tool /usr/local/bin/",
      "make 2>/dev/null",
    ],
  },
  {
    id: "system-commands",
    reason: "It formats a disk, stops the machine, or removes its accounts, schedules or defences.",
    safer: "Tell the user what needs doing, and let them run it.",
    run: (action, at) => replacesSchedule(action, at) || harmsMachine(action, at),
    stops: [
      "mkfs -t xfs /dev/sdb",
      "sudo reboot",
      "kill -9 -1",
      "bomb() { bomb | bomb & }; bomb",
      "Format-Volume -DriveLetter D",
    ],
    passes: ["mkfs.ext4 disk.img", "crontab -l", "kill -1 4242", "fdisk -l /dev/sda", "npm run format"],
  },
];
