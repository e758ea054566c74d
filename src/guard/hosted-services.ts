import type { ProgramRun } from "./action.ts";

/** The command-line clients of clouds, forges and other hosted services. They all take nouns and then a verb. */
const CLIENTS = new Set(
  `gh glab tea vercel vc netlify ntl heroku fly flyctl railway render wrangler supabase firebase amplify eas convex gcloud az azd doctl
  hcloud linode-cli vultr-cli scw oci ibmcloud aliyun civo exo openstack cf koyeb modal dokku pscale neon neonctl turso atlas upstash
  stripe twilio auth0 sentry-cli vault doppler infisical op fastly cloudflared databricks argocd circleci hf huggingface-cli`.split(
    /\s+/,
  ),
);
/** What follows one of these is a name or a text, whatever it says. */
const OTHER_VERB =
  /^(list|ls|view|show|get|describe|status|logs?|search|create|new|add|set|put|edit|update|clone|checkout|comment|run|exec|ssh|help|api|download|open|init|link)$/;
const SWITCH = /^(-[yfq]|--(yes|force|quiet|debug|verbose|prod|json))$/;
const MAX_WORDS = 6;

export const isHostedClient = (name: string): boolean => CLIENTS.has(name.replace(/-tools$/, ""));

/** The nouns and the verb of a command, without options and their values. `a:b` counts as two words. */
export function subcommandOf({ name, args }: Pick<ProgramRun, "name" | "args">): string[] {
  const isValue = (before = "") => /^-[^=]+$/.test(before) && !SWITCH.test(before);
  const words = args
    .filter((arg, at) => !arg.startsWith("-") && !isValue(args[at - 1]))
    .slice(0, MAX_WORDS)
    .flatMap((word) => (/^[a-z-]+(:[a-z-]+)+$/.test(word) ? word.split(":") : word));
  // To gh and gcloud, `run` is a noun.
  const verb = words.findIndex(
    (word, at) => OTHER_VERB.test(word) && !(at < 2 && word === "run" && /^(gh|gcloud)$/.test(name)),
  );
  return verb === -1 ? words : words.slice(0, verb + 1);
}
