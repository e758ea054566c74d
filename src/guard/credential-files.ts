import { attempt } from "../system/attempt.ts";
import { readTextFile } from "../system/read-file.ts";
import { basename, dirname, exists, isBelow, isFolder, native } from "./paths.ts";
import { askGit, repositoryOf } from "./repository.ts";

const MAX_SETTINGS_BYTES = 64 * 1024;

/** Where programs keep their settings in a home, up to three levels down. Worktrees and packages lie deeper. */
const IN_SETTINGS =
  /^\/(?:\.config\/|\.local\/(?:share|state)\/|\.cache\/|Library\/(?:Application Support|Preferences)\/|AppData\/(?:Roaming|Local)\/|\.)([^/]+)(?:\/[^/]+){0,3}$/;
const DATA_FILE = /^\.?[^.]+$|\.(json|ya?ml|toml|ini|conf|cfg|xml|properties|txt|db|keyring)$/i;
const CREDENTIAL_NAME =
  /(^|[._-])(o?auth|creds?|credentials?|(access|api)?[_-]?tokens?|secrets?|passwords?|api[_-]?keys?|keyring)($|[._-])/i;
/** These keep a token in their main settings file. */
const KEEPS_TOKEN =
  /^(glab-cli|hub|tea|doctl|hcloud|linode-cli|scw|rclone|fly|netlify|railway|stripe|ngrok2?|circleci|sentryclirc|terraformrc|databrickscfg|oci|argocd|wrangler|kaggle|snowsql|dbt|m2|gradle|nuget|bundle|configstore|github-copilot|sops|op|doppler|mc|yarnrc\.yml)$/i;
const MAIN_FILE =
  /^(config|settings|default|cli|hosts|apps|keys|profiles|gradle|nuget|rclone|ngrok|kaggle|firebase-tools|\.?doppler|hub|linode-cli|\.\w+)(\.\w+)?$/i;
const SETS_CREDENTIAL =
  /(token|password|passwd|secret|api[_-]?key|access[_-]?key|\bauth)["']?[ \t]*[:=>][ \t]*["']?(?![$<{%/~]|true|false|null)(?=[^\s"']*\d)[\w.+/=:-]{8}/i;

const textOf = (path: string) =>
  exists(path) ? attempt(() => readTextFile(native(path), MAX_SETTINGS_BYTES)) : undefined;

/** Whether a program's file in the home holds credentials: by its name, by the program, or by what it sets. */
export function holdsCredentials(path: string, home: string): boolean {
  const [, program] = (isBelow(path, home) && IN_SETTINGS.exec(path.slice(home.length))) || [];
  if (!program || isFolder(path)) return false;
  const name = basename(path);
  if (KEEPS_TOKEN.test(program) && MAIN_FILE.test(name)) return true;
  // A shell's start-up files are read for much else.
  if (!DATA_FILE.test(name) || /^\.(bash|z|profile)/.test(name)) return false;
  return CREDENTIAL_NAME.test(name) || SETS_CREDENTIAL.test(textOf(path) ?? "");
}

const FIXTURES = /\/(_*fixtures?_*|test[-_]?(data|certs|keys)|_*mocks_*)\//i;
const TESTS = /\/(_*tests?_*|specs?|e2e|examples?)\//i;
const KEY_FILE = /\.(key|pem|p12|pfx|jks|keystore)$|^id_/i;
const PUBLIC_OR_SEALED = /(^|[._-])(pub|public|pubkey|gpg)[._-]|\.(enc|encrypted|gpg|age|vault)$/i;
/** What lies beside the keys in a folder of credentials. */
const BESIDE_KEYS =
  /\/\.gnupg\/([^/]+\.conf|pubring\.\w+|trustdb\.gpg|sshcontrol)$|\/\.ssh\/(allowed_signers|(config|conf)\.d\/.*)$|\/\.aws\/cli\/alias$|\/(\.azure|gcloud)\/(config|active_config|(configurations|logs)(\/.*)?)$/;

/** Whether a file with a secret's name or place is none: a test's key, a public or encrypted one, or plain settings. */
export function onlyLooksSecret(path: string): boolean {
  const name = basename(path);
  if (BESIDE_KEYS.test(path) || PUBLIC_OR_SEALED.test(name.replace(/^secring\..*/, ""))) return true;
  const text = /\.(key|pem)$/i.test(name) ? textOf(path) : undefined;
  if (text && /^-----BEGIN .*(CERTIFICATE|PUBLIC KEY|PARAMETERS)/m.test(text) && !text.includes("PRIVATE")) return true;

  const isForTests = (part: string) => FIXTURES.test(part) || (TESTS.test(part) && KEY_FILE.test(name));
  const root = isForTests(path) ? repositoryOf(dirname(path)) : undefined;
  if (!root || !isForTests(path.slice(root.length))) return false;
  // What a project keeps out of git is real, wherever it lies.
  return !exists(path) || askGit(root, "check-ignore", "--", native(path)).length === 0;
}
