import { oneLine } from "../text/clip.ts";
import { type Action, type ProgramRun, UNKNOWN } from "./action.ts";
import { type GitCall, gitCallOf, pushTargetsOf } from "./git-call.ts";
import { isHostedClient, subcommandOf } from "./hosted-services.ts";
import { basename } from "./paths.ts";
import { redact } from "./redact.ts";
import { hasTag } from "./repository.ts";
import { isDryRun } from "./rules/dry-run.ts";
import { parseOptions } from "./shell/options.ts";

export type PublicationKind = "push" | "publication" | "deployment";

/** By program, the subcommands that put something in a registry or before the public. */
const PUBLISHES: Record<string, RegExp> = {
  "npm pnpm yarn bun deno jsr lerna changeset cargo poetry uv hatch pdm flit rye vsce ovsx dart flutter mix nx":
    /^((npm|pub|release|workspaces foreach) )?(hex\.)?publish\b|^(dist-tag (add|rm)|deprecate)\b/,
  "twine cabal stack conan anaconda maturin": /^(upload|publish)\b/,
  "gem nuget dotnet pod choco helm oras crane buf": /^((nuget|trunk) )?push\b/,
  "docker podman buildah nerdctl docker-compose": /^((image|manifest|compose) )?push\b/,
  "mvn mvnw": /(^| )(deploy|release perform)\b/,
  "gradle gradlew sbt": /(^|[ :])publish(?!\w*Local)/,
  "gh glab": /^release (create|upload|edit)\b/,
  "hf huggingface-cli": /^upload\b/,
  "eas fastlane rake": /^(submit|update|release|deliver|supply)$/,
  skopeo: /^(copy|sync) \S+ docker:/,
  "semantic-release release-it np": /^/,
  goreleaser: /^(release|$)/,
};
const DEPLOYS: Record<string, RegExp> = {
  "terraform tofu terragrunt": /^(run-all )?apply\b/,
  "pulumi railway azd": /^(up|update)\b/,
  "cdk aws-cdk cdktf serverless sls sst sam eb kamal cap copilot skaffold nomad ng mkdocs docusaurus":
    /(^| )(gh-)?deploy\b|^job run\b/,
  "kubectl oc": /^(apply|replace|patch|scale|set|rollout (restart|undo)|create)\b/,
  "helm helmfile": /^(install|upgrade|rollback|apply|sync)\b/,
  "docker podman": /^(stack deploy|service update)\b/,
  aws: /^(cloudformation (deploy|(create|update)-stack)|lambda update-function|ecs update-service|\S+ (create|start)-deployment|s3 (sync|cp) \S+ s3:)/,
  supabase: /^db push\b/,
  az: /^(\S+ up|deployment \S+ create)\b/,
  gh: /^workflow run \S*(deploy|release|publish)/,
  "wrangler amplify": /^((pages )?publish|push|rollback)\b/,
  "vercel vc": /^(promote|rollback|redeploy|\.|$)/,
  heroku: /^container (push|release)\b/,
  argocd: /^app sync\b/,
  "gh-pages surge ansible-playbook": /^/,
};
const PUSHES: Record<string, RegExp> = {
  "gh glab": /^([pm]r merge|repo sync \S)/,
  "hg sl": /^push\b/,
};
const ON_THIS_MACHINE = /^(--[\w-]+=)?(\w+:\/\/)?(localhost|127\.0\.0\.1)[:/]/;
const TASK_RUNNER = /^(make|just|task|rake|invoke|fab|turbo|nx|composer)$/;
/** A script or a task whose name says what it does. What it really does cannot be seen. */
const TASK = /^(?:(deploy)|publish|release$)(?=$|[-_.:])(?!.*(test|spec|check|lint|dry|plan|local|notes))/;
const NOT_PRODUCTION =
  /(^|[-_.:=/])(dev|development|staging|stage|preview|qa|sandbox|local|kind|minikube|docker-desktop)($|[-_.:/])/i;
const PRODUCTION = /(^|[-_.:=/])(prod|production|live)($|[-_.:/=])/i;

const rowFor = (table: Record<string, RegExp>, name: string) =>
  Object.entries(table).find(([names]) => ` ${names} `.includes(` ${name} `))?.[1];

/** What a command sends out, and whether other people get it: in a shared branch, a registry or production. */
export function outletOf(
  run: ProgramRun,
  isShared: (branch: string) => boolean,
): { kind: PublicationKind; reachesOthers: boolean } | undefined {
  const git = gitCallOf(run);
  if (git) return pushOf(git, isShared);
  const kind = kindOf(run);
  if (!kind || isDryRun(run) || run.args.includes("--snapshot")) return undefined;
  const isLocal = kind === "publication" && run.args.some((arg) => ON_THIS_MACHINE.test(arg));
  return { kind, reachesOthers: kind === "deployment" ? mayBeProduction(run) : !isLocal };
}

function pushOf(git: GitCall, isShared: (branch: string) => boolean) {
  const { verb, options, folder } = git;
  if (verb === "subtree" && options.operands.includes("push"))
    return { kind: "push" as const, reachesOthers: isShared(options.operands.at(-1) ?? "") };
  if (verb === "svn" && options.operands[0] === "dcommit") return { kind: "push" as const, reachesOthers: true };
  if (verb !== "push") return undefined;
  // Everyone who fetches gets a tag, and one often starts a release.
  const isTag = (name: string) => /^(refs\/)?tags\/|^tag$|^v?\d+\.\d/.test(name) || hasTag(folder, name);
  const reachesOthers =
    options.has("--tags --follow-tags") ||
    pushTargetsOf(git).some(({ name }) => !name || name === "gh-pages" || isShared(name) || isTag(name));
  return { kind: "push" as const, reachesOthers };
}

function kindOf(run: ProgramRun): PublicationKind | undefined {
  const { name, args } = run;
  if (/^(docker|podman)$/.test(name) && args.includes("build") && args.includes("--push")) return "publication";
  const [publishes, deploys, isHosted] = [rowFor(PUBLISHES, name), rowFor(DEPLOYS, name), isHostedClient(name)];
  const pushes = rowFor(PUSHES, name);
  if (pushes || publishes || deploys || isHosted) {
    const words = subcommandOf(run);
    // An option that takes no value hides the word after it from the first reading.
    const readings = [words, ...(isHosted ? [] : [parseOptions(args).operands])].map((it) => it.slice(0, 6).join(" "));
    const says = (pattern?: RegExp) => readings.some((reading) => pattern?.test(reading));
    if (says(pushes) || (says(/^repo create\b/) && args.includes("--push"))) return "push";
    if (says(publishes)) return "publication";
    if (
      says(deploys) ||
      (isHosted && words.at(-1) !== "list" && words.slice(0, 4).includes("deploy") && !/^(gh|glab)$/.test(name))
    )
      return "deployment";
  }
  const operands = () => parseOptions(args, "-C -f -o").operands;
  const tasks = /^(ba|z|da)?sh$/.test(name)
    ? operands()
        .slice(0, 1)
        .map((script) => basename(script))
    : TASK_RUNNER.test(name)
      ? // To a build tool, `release` is a kind of build.
        operands().filter((task) => task !== "release")
      : [name];
  const [match] = tasks.flatMap((task) => (/\s/.test(task) ? [] : [TASK.exec(task)])).filter(Boolean);
  return match ? (match[1] ? "deployment" : "publication") : undefined;
}

/** A deployment counts as one to production unless it says otherwise. These two make a preview by default. */
function mayBeProduction({ name, args }: ProgramRun): boolean {
  const words = [name, ...args];
  if (words.some((word) => PRODUCTION.test(word))) return true;
  if (/^(vercel|vc|netlify|ntl)$/.test(name)) return args.some((arg) => /^(promote|rollback|-p)$/.test(arg));
  return !words.some((word) => NOT_PRODUCTION.test(word));
}

/** A push, a publication or a deployment that a call would make. */
export interface PlannedPublication {
  kind: PublicationKind;
  /** With its variables filled in, and its secrets redacted. */
  command: string;
  /** Which of the call's command lines holds it. */
  request: number;
}

/** One behind a program that the guard does not know counts too, since a result must leave none out. */
export function publicationsIn({
  actions,
  guessed = [],
}: {
  actions: readonly Action[];
  guessed?: readonly Action[];
}): PlannedPublication[] {
  const found = new Map<string, PlannedPublication>();
  for (const action of [...actions, ...guessed]) {
    const outlet = action.kind === "run" && outletOf(action, () => false);
    if (!outlet) continue;
    // The first is as typed, and the later ones are what wrappers run.
    const { via, request = 0 } = action;
    const command = oneLine(redact((via[1] ?? via[0] ?? "").replaceAll(UNKNOWN, "…")), 200);
    found.set(`${request} ${command}`, { kind: outlet.kind, command, request });
  }
  return [...found.values()];
}
