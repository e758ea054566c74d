import { type ProgramRun, UNKNOWN } from "../action.ts";
import { isHostedClient, subcommandOf } from "../hosted-services.ts";
import { parseOptions } from "../shell/options.ts";
import { isDryRun } from "./dry-run.ts";
import { commandLike, type Rule, type RuleContext } from "./rule.ts";

const DELETES = /^(delete|destroy|rm|remove|purge|unset|terminate|drop)(-[a-z-]+)?$/;
/** What such a client keeps on this machine, or can make again. */
const DISPOSABLE =
  /^(config|alias|extensions?|plugins?|components|auth|context|cache|completions?|local|labels?|git|remote)$/;
const AWS_DELETES =
  /^(batch-|admin-|force-)?(delete|terminate|purge|deregister|destroy)-(?!message|tags|change-set)|^schedule-.*deletion$|^close-account$/;
/** These delete nothing, but lock data away, give an address up for good, or switch off the records. */
const AWS_CUTS_OFF =
  /^(disable-(key|region|security-hub|domain-auto-renew)|release-(address|static-ip)|leave-organization|remove-account-from-organization|stop-(logging|configuration-recorder))$/;
const AWS_VALUED =
  "--profile --region --output --endpoint-url --query --color --ca-bundle --cli-read-timeout --cli-connect-timeout";
const SERVICE_API =
  /^https:\/\/(api\.(github|cloudflare|vercel|netlify|heroku|digitalocean|supabase|stripe|render)\.com|gitlab\.com\/api|[\w.-]+\.(googleapis|amazonaws)\.com)\//;
/** Parts of a conversation on a forge, which are taken off as easily as put on. */
const MINOR_RESOURCE =
  /\/(comments|notes|labels|reactions|assignees|requested_reviewers|subscription|starred|caches)(\/|$)/;

function deletesHosted(run: ProgramRun): boolean {
  if (run.name === "aws") {
    const [, operation = ""] = parseOptions(run.args, AWS_VALUED).operands;
    return AWS_DELETES.test(operation) || AWS_CUTS_OFF.test(operation);
  }
  if (!isHostedClient(run.name)) return false;
  const words = subcommandOf(run);
  if (words.includes("kms") && words.includes("disable")) return true;
  const verb = words.findIndex((word) => DELETES.test(word));
  // Heroku's config is the app's, and a single file of a bucket is judged like one of `aws s3 rm`.
  const isLocal = run.name !== "heroku" && DISPOSABLE.test(words[0] ?? "");
  return (
    verb !== -1 && !isLocal && !(words[0] === "storage" && words[1] === "rm") && !words[verb]?.startsWith("remove-")
  );
}

function deletesThroughApi({ name, args }: ProgramRun, { isShared }: RuleContext): boolean {
  const isForge = /^(gh|glab)$/.test(name) && args.includes("api");
  if (!isForge && name !== "curl") return false;
  const options = parseOptions(args, "-X --method --request -H --header -f -F -d");
  if (!options.values("-X --method --request").some((method) => /^delete$/i.test(method))) return false;
  return options.operands.some((path) => {
    if (!(isForge ? path.includes("/") : SERVICE_API.test(path)) || MINOR_RESOURCE.test(path)) return false;
    const [, branch] = /\/git\/refs\/heads\/(.+)/.exec(path) ?? [];
    return branch === undefined || isShared(branch);
  });
}

const isEngine = (name: string) => /^(docker|podman|nerdctl)$/.test(name);

/** Containers and images of every project on the machine, as opposed to some that are named or filtered. */
function removesEveryContainer({ name, args }: ProgramRun, { actions }: RuleContext): boolean {
  if (!isEngine(name)) return false;
  const wordsOf = (list: string[]) => parseOptions(list, "-H -c --host --context").operands.join(" ");
  if (!/^((container|image|pod) )?(rm|rmi|remove)\b/.test(wordsOf(args))) return false;
  if (parseOptions(args).has("-a --all")) return true;
  const runs = actions.filter((action) => action.kind === "run").filter(({ isCaptured }) => isCaptured);
  const listsAll = (run: ProgramRun) => {
    const options = parseOptions(run.args, "--format -H -c --host --context");
    return (
      isEngine(run.name) &&
      /^(ps|images|(container|image) (ls|list|ps))$/.test(options.operands.join(" ")) &&
      !options.has("-f --filter -l --latest -n --last")
    );
  };
  const narrows = ({ name, args }: ProgramRun) => /^(e?grep|rg|head)$/.test(name) && !args.includes("-v");
  return args.some((arg) => arg.includes(UNKNOWN)) && runs.some(listsAll) && !runs.some(narrows);
}

const destroys = commandLike(
  /^(terraform|tofu|terragrunt) (-\S+ |run-all )*(destroy|apply .*-destroy|state rm|workspace delete) /,
  /^(pulumi (destroy|down|stack rm)|(aws-)?cdk destroy|cdktf destroy|(serverless|sls|sst) remove|sam delete|vagrant destroy|(railway|azd) down) /,
  /^kubectl (.* )?delete (.* )?((ns|namespaces?|pvc?|persistentvolume\w*|nodes?|crds?|statefulsets?|sts|deploy(ments?)?|all)[ ,/]|(--all|-A|--all-namespaces) )/,
  /^helm (.* )?(uninstall|delete) |^eksctl delete /,
  /^(docker|podman) (.* )?(volume (rm|remove|prune)|system (reset|prune (.* )?(--volumes|--all|-f?af?))) /,
  /^(docker|podman)[ -](.* )?compose (.* )?down (.* )?(-v|--volumes) /,
  /^aws (.* )?s3 (rb|rm .*--recursive|sync (?=.*--delete)(.* )?[^-]\S* s3:\S+) /,
  /^(gsutil|gcloud storage) (-m )?(rb|rm (.* )?(-[rR]|--recursive)) |^bq rm |^rclone purge /,
  /^(npm|pnpm) unpublish |^(cargo|gem) yank (?!.*--undo)|^(dotnet )?nuget delete /,
);

export const DESTROY_INFRASTRUCTURE: Rule = {
  id: "destroy-infrastructure",
  reason: "It destroys servers, volumes, buckets, or something that a hosted service keeps.",
  safer: "Show the user the plan or a dry run, and let them apply it.",
  run: (action, at) =>
    destroys(action, at) ||
    ((deletesHosted(action) || deletesThroughApi(action, at) || removesEveryContainer(action, at)) &&
      !isDryRun(action)),
  stops: [
    "tofu apply -destroy",
    "kubectl -n shop delete pvc data",
    "docker compose down -v",
    "docker rmi $(docker image ls -q)",
    "aws s3 rm s3://assets --recursive",
    "aws --profile live sns delete-topic --topic-arn orders",
    "gcloud sql instances delete shop",
    "gh variable delete REGION",
  ],
  passes: [
    "terraform plan -destroy",
    "kubectl delete pod web-1",
    "docker compose down",
    "docker image prune -f",
    "aws s3 rm s3://assets --recursive --dryrun",
    "gh label create delete",
    "gcloud config unset project",
  ],
};
