import { parseOptions } from "../options.ts";
import { type ArgumentCheck, byName, startingWith } from "./arguments.ts";

const TOOLCHAIN =
  /^(node|npm|npx|pnpm|yarn|bun|deno|tsc|python[\d.]*|pip[\d.]*|uv|poetry|ruby|gem|bundle|perl|php|composer|go|rustc|cargo|rustup|javac?|dotnet|swift|gcc|g\+\+|cc|clang|make|cmake|bash|zsh|docker|podman|terraform|psql|sqlite3|curl|openssl|ldd|jq|rg|sed|awk|tar)$/;

const pip = startingWith(/^(list|show|freeze|check|--version|-V) /, /^--(log|py|cache|rep)/);
const QUERY_FLAG =
  /^(-[gaplr]|--(global|all|long|json|parseable|prod(uction)?|dev|recursive|workspaces?|(depth|omit|include|workspace|pattern|filter)(=.*)?))$/;
const queries = (verbs: RegExp) => (args: string[]) =>
  startingWith(verbs)(args) && args.every((arg) => !arg.startsWith("-") || QUERY_FLAG.test(arg));

const python: ArgumentCheck = ([flag, module, ...args], { hasFile }) => {
  // With -m, a module of the project's is found before the library's.
  if (flag !== "-m" || hasFile(/(^|\/)(json|pip|argparse|re)(\.py|\/__init__\.py)$/)) return false;
  if (module === "pip") return pip(args);
  return module === "json.tool" && parseOptions(args, "--indent").operands.length < 2;
};

const QUERIES = new Map(
  byName<ArgumentCheck>({
    npm: queries(
      /^(ls|list|ll|view|info|show|explain|why|outdated|root|prefix|query|search|pkg get|config get (registry|prefix|cache)) |^run(-script)? $/,
    ),
    "pnpm yarn": queries(/^(ls|list|why|info|view|outdated|root|workspaces (list|info)) /),
    pip,
    python,
    uv: startingWith(/^pip (list|show|freeze|tree) /, /^--(py|cache|config)|^-p/),
    go: startingWith(
      /^(doc|list|env|version|help|mod (graph|why)) /,
      /^--?([wu]|mod|modfile|toolexec|exec|export|compiled|overlay|http|pkgdir|debug-[\w-]+)(=|$)/,
    ),
    // Without one of these it may write the lock file.
    cargo: startingWith(/^(locate-project |(tree|metadata|pkgid) (.* )?--(locked|frozen|no-deps) )/, /^(--config|-Z)/),
    rustc: startingWith(/^(-vV |--print[= ](sysroot|cfg|target-list) |--explain E\d+ )$/),
    rustup: startingWith(/^((toolchain|target|component) list|show active-toolchain) /),
    "terraform tofu helm": startingWith(/^version $/),
    // Another kubeconfig could name a program to run.
    kubectl: startingWith(
      /^(get|describe|logs|version|explain|top|config current-context) /,
      /secret|^--(kuberc|kubeconfig|cache|profile|log-|raw|server)|^-s|-file/,
    ),
    gem: startingWith(/^(list|info|which|contents|env|environment) /),
    dotnet: startingWith(/^--(info|list-sdks|list-runtimes) $/),
    "docker podman": startingWith(
      /^(ps|images|logs|version|info|(container|image|volume|network) ls|compose (ps|ls|logs)) /,
    ),
    "dpkg dpkg-query": startingWith(/^-[lLsSW] /, /^--/),
    "pkg-config": startingWith(/^--(modversion|cflags|libs|exists|list-all) /, /^--(log|dump)/),
  }),
);

/** Whether a command asks a language's tools about the project or about themselves. */
export const isToolchainQuery: ArgumentCheck = ([name = "", ...args], around) => {
  // A project can give these two code of its own to run.
  if (/^(yarn|pnpm)$/.test(name) && around.hasFile(/(^|\/)\.(yarnrc|pnpmfile)/)) return false;
  const versionFlag = /^(node|npm|pnpm|yarn|bun|tsc|ruby|perl|php|make|gcc|clang|docker)$/.test(name)
    ? "-v"
    : /^javac?$/.test(name)
      ? "-version"
      : /^(python|rustc|cargo)/.test(name) && "-V";
  if (TOOLCHAIN.test(name) && args.length === 1 && (args[0] === "--version" || args[0] === versionFlag)) return true;
  return QUERIES.get(name.replace(/^(python|pip)[\d.]*$/, "$1"))?.(args, around) ?? false;
};
