/** To these, the name of a program is a subject and nothing to run. */
const TAKES_NAMES = new Set(
  `man info help tldr apropos whatis which whereis type hash file stat wc pgrep pkill killall pidof apt apt-get apt-cache dpkg dnf yum
  apk pacman zypper brew port choco winget pip gem cargo go make logger say notify-send crew cline-crew cline claude codex`.split(
    /\s+/,
  ),
);
/** Programs whose names are more often a tool's own subcommand, or the name of a test or a service. */
const EVERYDAY_WORDS = new Set(
  `install test set unset read export local source eval exec command alias type wait exit return time watch script sort diff view join
  expand fold column pr more mail gist trash link format init kill halt reboot shutdown poweroff deploy publish release`.split(
    /\s+/,
  ),
);
const TAKES_SOURCE = /^(-c|-x|exec|foreach|--(command|cmd|run|exec|execute|shell))$/;
/** These take a whole command line as one plain argument, as all that watch files do. */
const RUNS_TEXT = /watch|^(entr|retry|sg|chokidar|onchange|reflex|nodemon|pueue|tsp|viddy|xterm)$/;
const MAX_WORDS = 24;

export type Guess = { argv: string[] } | { source: string };

/**
 * The commands that a program which the guard does not know may be told to run: its arguments from any word on, and
 * the text after an option such as `-c`. The rules decide whether one of them does harm.
 */
export function commandsAmong(name: string, args: readonly string[]): Guess[] {
  // To cargo, dotnet and the like, a watcher is a subcommand.
  const watcher = args.slice(0, 2).indexOf("watch");
  if (watcher !== -1)
    return commandsAmong(
      "watch",
      args.slice(watcher + 1).filter((word) => word !== "watch"),
    );
  if (TAKES_NAMES.has(name)) return [];
  return args.slice(0, MAX_WORDS).flatMap((word, at): Guess[] => {
    const [, option = args[at - 1] ?? "", value = word] = /^(--[\w-]+)=(.*)$/s.exec(word) ?? [];
    if (/\s/.test(value)) return TAKES_SOURCE.test(option) || RUNS_TEXT.test(name) ? [{ source: value }] : [];
    const isName = /^(\/\S*\/)?[a-z][\w.+-]*$/i.test(word) && !EVERYDAY_WORDS.has(word.toLowerCase());
    return isName && at < args.length - 1 ? [{ argv: args.slice(at) }] : [];
  });
}

/** Whether what it runs has the files of a container or another machine. */
export const runsElsewhere = (name: string, args: readonly string[]): boolean =>
  /^(nerdctl|oc|lxc|incus|multipass|adb|vagrant|heroku|fly|flyctl|hdfs|hadoop|ddev|lando)$/.test(name) ||
  args.slice(0, 3).includes("ssh");
