import { parseGit, parseOptions } from "../options.ts";
import { type ArgumentCheck, byName, isComputed, startingWith, without } from "./arguments.ts";

const LOOKS = new Set(
  `status log show diff blame annotate grep shortlog describe rev-parse rev-list ls-files ls-tree cat-file merge-base name-rev show-ref
  show-branch whatchanged for-each-ref diff-tree diff-index diff-files check-ignore check-attr check-mailmap check-ref-format
  count-objects cherry range-diff verify-commit verify-tag verify-pack var version patch-id stripspace`.split(/\s+/),
);
const OWN_OPTION = /^(-C|-c|-P|--no-pager|--no-optional-locks|--literal-pathspecs|--version)$/;
const HARMLESS_SETTING =
  /^(color\.[\w.]+=|core\.(quotepath|abbrev)=|core\.pager=(cat)?$|log\.(date|decorate)=|diff\.(renames|renamelimit|noprefix)=)/i;
const LISTING_FLAG =
  /^(-[alrvni]+\d*|--(all|list|remotes|verbose|show-current|(no-)?(color|column|abbrev)(=.*)?|((no-)?(merged|contains)|points-at|sort|format)(=.*)?))$/;
const CONFIG_FLAG =
  /^(-[lzf]|--(get(-all|-regexp|-urlmatch)?|list|global|local|system|worktree|file(=.*)?|null|name-only|show-(origin|scope)|includes|bool|int|path|(type|default)=.*))$/;

function lists(args: string[]): boolean {
  const { operands, has } = parseOptions(args, "--sort --format");
  const isListing = has("-l --list --merged --no-merged --contains --no-contains --points-at");
  return args.every((arg) => !arg.startsWith("-") || LISTING_FLAG.test(arg)) && (isListing || operands.length === 0);
}

function readsConfig(args: string[]): boolean {
  // Git takes whatever follows the key for its value, an option too.
  const { operands, has } = parseOptions(args, "-f --file", true);
  if (!args.every((arg) => !arg.startsWith("-") || CONFIG_FLAG.test(arg))) return false;
  const [first = ""] = operands;
  const isKey = operands.length === 1 && /^\w[^.]*\./.test(first);
  return has("--get --get-all --get-regexp --get-urlmatch --list -l") || /^(get|list)$/.test(first) || isKey;
}

/** Verbs that look in some of their forms. */
const FORMS = new Map(
  byName<(args: string[]) => boolean>({
    "branch tag": lists,
    config: readsConfig,
    "stash worktree": startingWith(/^(list|show) /),
    remote: startingWith(/^(-v |--verbose )?( ?$|get-url |show )/),
    reflog: (args) => without(/^(expire|delete|drop|write)$/)(args) && !isComputed(args[0] ?? ""),
    notes: startingWith(/^( $|list |show )/),
    submodule: startingWith(/^( $|status |summary )/),
    lfs: startingWith(/^(ls-files|status|env|version) /),
    "sparse-checkout": startingWith(/^list /),
    bisect: startingWith(/^(log|terms) /),
    bundle: startingWith(/^(verify|list-heads) /),
    "symbolic-ref": startingWith(/^((-q|--quiet|--short) )*[\w/]+ ((-q|--quiet|--short) )*$/),
    fsck: without(/^--l/),
    clean: startingWith(/^(-[dfxX]*n[dfxX]*|--dry-run) /, /^--(?!dry-run$|$)/),
    apply: startingWith(
      /^--(check|stat|numstat|summary) /,
      /^-(?!(R|v|-(check|stat|numstat|summary|reverse|verbose))?$)/,
    ),
    "format-patch": startingWith(/(^| )--stdout /, /^-(?!(\d+|-stdout)$)/),
    "hash-object": without(/^-\w*w/),
    "ls-remote": without(/^-\w*u|^--(u(?!rl)|exe)|::/),
  }),
);

export const gitOnlyLooks: ArgumentCheck = (args) => {
  const { verb, rest, own } = parseGit(args);
  const before = args.slice(0, args.length - own.operands.length);
  if (before.some((arg) => arg.startsWith("-") && !OWN_OPTION.test(arg))) return false;
  if (!own.values("-c").every((setting) => HARMLESS_SETTING.test(setting))) return false;
  if (!without(/^--(?!extended-regexp$|ours$)(ou|op|ext|textc|filters)|^-\w*O/)(rest)) return false;
  return (verb === "" && own.has("--version")) || LOOKS.has(verb) || (FORMS.get(verb)?.(rest) ?? false);
};

const FORGE_READS =
  /^((pr|mr|issue|run|workflow|release|repo|label|gist|cache|ruleset|project|org|ci|variable|secret|extension|alias) (list|ls|view|diff|status|checks|check|watch|trace|item-list|field-list)|search \w+|status|auth status|help|config get (?!\S*token)\w+|version|--version) /;
const API_VALUED = "-X -f -F -H -q -t -p --method --field --raw-field --header --jq --template --preview --cache";
const API_FLAG =
  /^-[XfFHqtpi]|^--(method|field|raw-field|header|jq|template|preview|cache|paginate|slurp|include|silent)(=|$)/;

/** `gh api` sends a POST as soon as it has a field, unless it is told the method. */
function apiOnlyReads(args: string[]): boolean {
  const options = parseOptions(args, API_VALUED);
  const [endpoint = ""] = options.operands;
  const fields = options.values("-f -F --field --raw-field");
  const methods = options.values("-X --method");
  if (
    !args.every((arg) => !arg.startsWith("-") || API_FLAG.test(arg)) ||
    /^(?!https:\/\/api\.github\.com\/).*:\/\//.test(endpoint)
  )
    return false;
  if (
    fields.some((field) => field.includes("=@")) ||
    !options.values("-H --header").every((it) => /^(accept|x-github-api-version):/i.test(it))
  )
    return false;
  if (endpoint === "graphql")
    return fields.every((field) => !/\bmutation\b/.test(field) && !(/^(query|\W)/.test(field) && isComputed(field)));
  return methods.length > 0 ? methods.every((method) => /^(GET|HEAD)$/i.test(method)) : fields.length === 0;
}

/** For `gh` and `glab`. */
export const forgeOnlyReads: ArgumentCheck = (args) => {
  const rest = args.slice(/^(-R|--repo)$/.test(args[0] ?? "") ? 2 : 0);
  if (rest[0] === "api") return apiOnlyReads(rest.slice(1));
  // These open a browser, or show the token. To `run list`, -w names a workflow.
  const barred =
    rest[0] === "auth"
      ? /^-\w*t|^--show/
      : rest[1] === "list" && rest[0] === "run"
        ? /^--web/
        : /^--web|^-[a-z]*w[a-z]*$/;
  return startingWith(FORGE_READS, barred)(rest);
};
