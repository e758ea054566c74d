import { readTextFile } from "../system/read-file.ts";
import type { FileSearch } from "./action.ts";
import { holdsCredentials, onlyLooksSecret } from "./credential-files.ts";
import { filesUnder } from "./listing.ts";
import { basename, dirname, isBelow, isFolder, native } from "./paths.ts";
import { askGit } from "./repository.ts";

const MAX_SEARCHED_BYTES = 1 << 20;
const LONGEST_LINE = 400;

const TEMPLATE = /[._-](example|sample|template|tmpl|tpl|dist|defaults?|schema)\b|^(example|sample|template)\./i;
const SOURCE_CODE = /\.([cm]?[jt]sx?|py|rb|go|rs|md|pub)$/i;
const SECRET_NAME = new RegExp(
  [
    String.raw`^\.env([._-].*)?$|\.env$|^\.dev\.vars$`,
    String.raw`^id_(rsa|dsa|ecdsa|ed25519)|^ssh_host_\w+_key$|\.(key|p12|pfx|ppk|jks|keystore|kdbx)$`,
    String.raw`^(?!.*(cert|chain|public|pub\b|bundle|\bca\b)).*\.pem$`,
    String.raw`^[._]netrc$|^\.(pgpass|pypirc|git-credentials|vault-token|htpasswd|my(login)?\.cnf|authinfo|dockercfg|s3cfg|boto)$`,
    String.raw`^\.?(credentials|secrets?)\.(json|ya?ml|toml)$|^(client_secret|service[-_]?account).*\.json$`,
    String.raw`\.tfstate(\.backup)?$`,
  ].join("|"),
  "i",
);
const SECRET_PLACE = new RegExp(
  [
    String.raw`/\.ssh(/(?!(known_hosts|config|authorized_keys)[^/]*$).*)?$`,
    String.raw`/\.(aws|kube|docker)$|/\.aws/(credentials|sso|cli)|/\.kube/config$|/\.docker/config\.json$`,
    String.raw`/\.(gnupg|azure|password-store)(/|$)|/\.config/(gcloud(/|$)|gh(/hosts\.yml)?$)|/\.(cargo|gem)/credentials`,
    String.raw`/(firefox|Firefox|google-chrome|chromium|Chrome)/.*/(logins\.json|key4\.db|cookies\.sqlite|Cookies|Login Data)$|/Library/Keychains(/|$)|/containers/auth\.json$|/helm/registry/config\.json$|/settings/providers\.json$`,
    "^(/private)?/etc/g?shadow$|^/proc/[^/]+/environ$|^(/var)?/run/secrets(/|$)",
  ].join("|"),
);
const PUBLISHED = /\/(node_modules|site-packages)\/|^\/(etc\/ssl\/certs|usr\/share)\//;

/** Whether a file or folder is one that holds credentials. */
export function isSecret(path: string, home: string): boolean {
  const name = basename(path);
  const isKnown = SECRET_NAME.test(name) || SECRET_PLACE.test(path) || path === `${home}/.npmrc`;
  if (!isKnown && !holdsCredentials(path, home)) return false;
  if (TEMPLATE.test(name) || SOURCE_CODE.test(name) || PUBLISHED.test(path) || onlyLooksSecret(path)) return false;
  // A folder called .env is a Python environment, and a project's .docker holds build files.
  return !isFolder(path) || (SECRET_PLACE.test(path) && (name !== ".docker" || dirname(path) === home));
}

/** The first file under `root` that is off limits and that the search would show a line of. */
export function exposedBy(
  search: FileSearch,
  root: string,
  isOffLimits: (path: string) => boolean,
): string | undefined {
  const isShown = (path: string) => isOffLimits(path) && hasMatch(path, search.patterns);
  if (!isFolder(root)) return isShown(root) ? root : undefined;

  return filesUnder(root)
    .filter((path) => !search.skips(basename(path)))
    .map((path) => `${root === "/" ? "" : root}/${path}`)
    .find((path) => isShown(path) && !(search.skipsIgnored && isPassedOver(path, root)));
}

function isPassedOver(path: string, root: string): boolean {
  if (isBelow(path, root) && path.slice(root.length).includes("/.")) return true;
  return askGit(root, "check-ignore", "--", native(path)).length > 0;
}

function hasMatch(path: string, patterns: readonly string[]): boolean {
  let lines: string[];
  try {
    lines = readTextFile(native(path), MAX_SEARCHED_BYTES).split("\n");
  } catch {
    return false;
  }
  return patterns.length === 0 || patterns.some((pattern) => lines.some(looseMatcher(pattern) ?? (() => true)));
}

/**
 * A test that passes at least the lines that `pattern` matches. Nothing where the pattern could backtrack for long,
 * or is not one that JavaScript reads.
 */
export function looseMatcher(pattern: string): ((line: string) => boolean) | undefined {
  if (/\)[*+{]|\[\[:/.test(pattern)) return undefined;
  const branches = /[([]/.test(pattern) ? [[pattern]] : pattern.split(/(?<!\\)\|/).map((b) => b.split(/(?<!\\)\.[*+]/));
  const isCostly = (piece: string) =>
    piece.split("|").some((part) => part.replace(/\\./g, "").split(/[*+{]/).length > 3);
  if (branches.flat().some(isCostly) || pattern.split(/\)\??/).length > 12) return undefined;
  try {
    const tests = branches.map((pieces) => pieces.map((piece) => new RegExp(piece.replace(/^\(\?i\)/, ""), "i")));
    return (line) => tests.some((all) => all.every((test) => test.test(line.slice(0, LONGEST_LINE))));
  } catch {
    return undefined;
  }
}
