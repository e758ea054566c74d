import type { Review } from "../../app/reading/review.ts";
import { oneLine } from "../../text/clip.ts";
import { fileOf, INCOMPLETE, messageOf, published, tallyOf } from "./published.ts";

const COMMANDS = { critical: "error", major: "warning", minor: "notice" };

/** GitHub Actions' workflow commands, which put each finding on its line of the pull request. */
export function asAnnotations(review: Review): string {
  const lines = review.findings.map((finding) => {
    const file = fileOf(finding);
    const title = `${finding.severity}: ${oneLine(published(finding.title), 200)}`;
    return command(COMMANDS[finding.severity], { file, line: file && finding.line, title }, messageOf(finding));
  });
  const shortfall = review.shortfall ? [command("error", { title: INCOMPLETE }, published(review.shortfall))] : [];
  return [...shortfall, ...lines, tallyOf(review)].join("\n");
}

function command(name: string, properties: Record<string, string | number | undefined>, message: string): string {
  const given = Object.entries(properties).flatMap(([key, value]) =>
    value ? `${key}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}` : [],
  );
  return `::${name} ${given.join(",")}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`;
}
