import type { Detail, Handoff } from "../../app/board/shapes.ts";
import { oneLine } from "../../text/clip.ts";
import { secondOf } from "./format.ts";
import { useResource } from "./hooks.ts";
import { Empty, Fold, LongText, Pending } from "./parts.tsx";
import { resultsByCall } from "./rows.ts";

const USES: Record<string, string> = { save_handoff: "saved", read_handoff: "read" };
const VERDICTS = { deny: "Blocked", ask: "Held", granted: "Allowed once", problem: "Problem", event: "Event" };

interface Props {
  conversation: string;
  detail: Detail;
  revision: string;
}

export function HandoffsPanel({ conversation, detail, revision }: Props) {
  const { value: handoffs, error } = useResource<Handoff[]>(`handoffs/${conversation}`, revision);
  if (!handoffs) return <Pending error={error} />;
  if (handoffs.length === 0) return <Empty title="No handoffs">Notes that runs save for each other appear here.</Empty>;

  const uses = new Map<string, Set<string>>();
  for (const [{ tool = "", subject = "" }, { failed }] of resultsByCall(detail.lines)) {
    const path = subject.replace(/^\.\//, "");
    if (USES[tool] && !failed) uses.set(path, (uses.get(path) ?? new Set<string>()).add(USES[tool]));
  }
  const usesOf = ({ path }: Handoff) => [...(uses.get(oneLine(path, 300)) ?? [])].join(" and ");
  const group = (caption: string, members: Handoff[]) =>
    members.length > 0 && (
      <>
        <p class="caption">{caption}</p>
        {members.map((handoff, index) => (
          <Fold key={handoff.key} name={handoff.path} note={usesOf(handoff)} startsOpen={!index && !!usesOf(handoff)}>
            <HandoffText path={`handoffs/${conversation}/${handoff.key}`} savedAt={handoff.savedAt} />
          </Fold>
        ))}
      </>
    );
  return (
    <>
      {group("Saved or read by this run, as they are now", handoffs.filter(usesOf))}
      {group(
        "Elsewhere in the conversation",
        handoffs.filter((handoff) => !usesOf(handoff)),
      )}
    </>
  );
}

function HandoffText({ path, savedAt }: { path: string; savedAt: number }) {
  const { value, error } = useResource<string>(path, savedAt);
  return value === undefined ? <Pending error={error} /> : <LongText class="code" text={value} />;
}

export function GuardPanel({ detail: { decisions } }: { detail: Detail }) {
  if (decisions.length === 0)
    return <Empty title="The guard stopped nothing">Calls that it blocks or holds appear here.</Empty>;
  return (
    <ol class="story">
      {decisions.map(({ at, kind, rule, text }, index) => (
        <li key={index}>
          <h3>
            <span class={kind === "granted" ? undefined : "problem"}>{VERDICTS[kind]}</span> {rule}{" "}
            <time>{secondOf(new Date(at))}</time>
          </h3>
          <div class="code boxed">{text}</div>
        </li>
      ))}
    </ol>
  );
}
