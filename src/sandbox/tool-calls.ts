import type { ToolRequest } from "../guard/action.ts";
import { absolute, isWithin, real } from "../guard/paths.ts";
import { explain, unlistedHost, writeDenial } from "./denials.ts";
import { fileRules } from "./file-rules.ts";
import { addressOf, isListed } from "./hosts.ts";
import type { Confinement, Denial } from "./place.ts";
import { isWritable } from "./rules.ts";

/** Why the sandbox would not let a command do what this call of another tool asks for. In the roots the guard decides. */
export async function toolRefusal(
  requests: readonly ToolRequest[],
  cwd: string,
  { place, policy, onDenial }: Confinement,
): Promise<string | undefined> {
  const outside = requests
    .flatMap((request) => (request.kind === "write" || request.kind === "delete" ? request.path : []))
    .map((path) =>
      real(
        absolute(
          cwd,
          path.replace(/^~(?=\/|$)/, () => place.home),
        ),
      ),
    )
    .filter((path) => !place.roots.some((root) => isWithin(path, root)));
  const rules = outside.length > 0 && (await fileRules(place, policy));
  const denials = [
    ...outside.flatMap((path) =>
      rules && !isWritable(path, rules) ? writeDenial(path, { place, policy, rules }) : [],
    ),
    ...requests.flatMap((request) => (request.kind === "fetch" ? fetchDenial(request.url, policy.hosts) : [])),
  ];
  for (const denial of denials) onDenial(denial);
  return denials.length > 0 ? explain(denials) : undefined;
}

function fetchDenial(address: string, hosts?: string[]): Denial[] {
  if (!hosts) return [];
  const url = URL.parse(address);
  if (!url) return [unlistedHost(address)];
  const port = Number(url.port) || (url.protocol === "http:" ? 80 : 443);
  return isListed(hosts, url.hostname, port) ? [] : [unlistedHost(addressOf(url.hostname, port))];
}
