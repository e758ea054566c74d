import type { Review } from "../../app/reading/review.ts";
import { SEVERITIES } from "../../workflow/definition/findings.ts";
import { fileOf, INCOMPLETE, messageOf, published } from "./published.ts";

const LEVELS = { critical: "error", major: "warning", minor: "note" };

/** A SARIF 2.1.0 log, for code scanning. */
export function asSarif({ findings, firstFile, shortfall }: Review): string {
  const rules = SEVERITIES.map((severity) => ({
    id: `review/${severity}`,
    shortDescription: { text: `A ${severity} finding of a model's review` },
    defaultConfiguration: { level: LEVELS[severity] },
  }));
  const results = findings.map((finding) => {
    const file = fileOf(finding);
    // GitHub refuses a whole log for one result that has no place.
    const uri = (file ?? firstFile ?? ".").split("/").map(encodeURIComponent).join("/");
    const region = { startLine: (file && finding.line) || 1 };
    return {
      ruleId: `review/${finding.severity}`,
      level: LEVELS[finding.severity],
      message: message(messageOf(finding)),
      locations: [{ physicalLocation: { artifactLocation: { uri, uriBaseId: "%SRCROOT%" }, region } }],
    };
  });
  const invocation = {
    executionSuccessful: !shortfall,
    toolExecutionNotifications: shortfall
      ? [{ level: "error", message: message(`${INCOMPLETE} ${published(shortfall)}`) }]
      : [],
  };
  const run = { tool: { driver: { name: "cline-crew", rules } }, invocations: [invocation], results };
  return JSON.stringify(
    { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] },
    null,
    2,
  );
}

/** In SARIF's plain text, square brackets make a link and braces a placeholder. */
const message = (text: string) => ({ text: text.replace(/[\\[\]]/g, "\\$&").replace(/[{}]/g, "$&$&") });
