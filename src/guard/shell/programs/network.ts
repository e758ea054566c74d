import { type Stream, streamText } from "../../action.ts";
import { parseOptions } from "../options.ts";
import { named, type Program, type SimulatedShell } from "../shell.ts";
import { ENVIRONMENT } from "./builtins.ts";
import { copy, withHome } from "./file-tools.ts";

const CURL_DATA = "-d -F -H --data --data-binary --data-ascii --data-urlencode --form --json --header";
const CURL_VALUED = `${CURL_DATA} -T -o -X -u -A -e -b -c -m -w -x -E -K --upload-file --output --request --user --url --key --cert --cacert --data-raw --max-time --retry --connect-timeout --netrc-file`;

function send(files: readonly string[], data: readonly Stream[], shell: SimulatedShell): void {
  for (const file of files) shell.read(withHome(file, shell), { isSent: true });
  if (data.some((text) => streamText(text).includes(ENVIRONMENT))) shell.read("/proc/self/environ", { isSent: true });
}

function fetchAll(urls: readonly string[], shell: SimulatedShell): void {
  for (const url of urls) {
    if (url.startsWith("file://")) shell.read(url.slice("file://".length));
    else shell.emit({ kind: "fetch", url });
  }
}

const bucketCopy: Program = ({ args }, shell) => {
  const { operands } = parseOptions(args, "--profile --region --exclude --include --acl");
  const verb = operands.findIndex((word) => /^(cp|mv|sync|copy|copyto|rsync)$/.test(word));
  if (verb !== -1) copy(operands.slice(verb + 1, -1), operands.at(-1) ?? "", shell);
};

/** Programs that reach other machines. */
export const NETWORK_TOOLS: Record<string, Program> = {
  curl({ args, stdin }, shell) {
    const options = parseOptions(args, CURL_VALUED);
    const data = options.values(CURL_DATA);
    const attached = data.flatMap((value) => /^(?:[\w.[\]-]*=?@|[\w.-]+=<)([^;]+)/.exec(value)?.[1] ?? []);
    send([...attached, ...options.values("-T --upload-file")], [stdin, ...data], shell);
    for (const file of options.values("-o --output")) shell.write(file, "replace");
    fetchAll([...options.operands, ...options.values("--url")], shell);
  },
  wget({ args }, shell) {
    const options = parseOptions(args, "-O -o -P -T -t --output-document --post-file --body-file --post-data --header");
    send(options.values("--post-file --body-file"), options.values("--post-data"), shell);
    for (const file of options.values("-O --output-document")) if (file !== "-") shell.write(file, "replace");
    fetchAll(options.operands, shell);
  },
  ...named("http https xh", ({ args, stdin }, shell) => {
    const words = parseOptions(args, "-a -o").operands.filter((word) => !/^[A-Z]+$/.test(word));
    send(
      words.slice(1).flatMap((word) => /^[\w-]*=?@(.+)/.exec(word)?.[1] ?? []),
      [stdin],
      shell,
    );
    fetchAll(words.slice(0, 1), shell);
  }),
  ...named("nc ncat netcat telnet", ({ args, stdin }, shell) => {
    send([], [stdin], shell);
    fetchAll(parseOptions(args, "-w -p -q").operands.slice(0, 1), shell);
  }),
  ...named("mail mailx mutt", ({ args, stdin }, shell) =>
    send(parseOptions(args, "-a -A -s").values("-a -A"), [stdin], shell),
  ),
  ...named("croc wormhole ffsend gist pastebinit", ({ args, stdin }, shell) =>
    send(parseOptions(args).operands, [stdin], shell),
  ),
  ...named("aws gsutil gcloud rclone", bucketCopy),
  gh({ args, stdin }, shell) {
    const options = parseOptions(
      args,
      "-d -b -t -F -f -R -n --desc --body --title --body-file --notes --notes-file --input --field",
    );
    const [noun, verb, ...rest] = options.operands;
    if (noun === "secret") return;
    const isUpload = noun === "gist" || (noun === "release" && (verb === "upload" || verb === "create"));
    const bodies = options
      .values("-F --body-file --notes-file --input --field")
      .map((value) => value.replace(/^.*=@/, ""));
    send([...(isUpload ? rest : []), ...bodies], [stdin, ...options.values("-b --body")], shell);
  },
  ssh({ args, stdin }, shell) {
    const [host = "", ...command] = parseOptions(args, "-i -p -o -l -F -J -L -R -D -E -b -c -S -W", true).operands;
    fetchAll([host], shell);
    const isScript = command.length === 0;
    shell.subshell(() => shell.script(isScript ? streamText(stdin) : command.join(" "), isScript ? "" : stdin), {
      remote: "host",
      cwd: shell.context.home,
    });
  },
};
