import { posix } from "node:path";
import { groupByFault } from "./same-fault.ts";

/** Worst first. */
export const SEVERITIES = ["critical", "major", "minor"] as const;

export type Severity = (typeof SEVERITIES)[number];

export interface Finding {
  severity: Severity;
  title: string;
  file?: string;
  line?: number;
  detail?: string;
}

export interface Findings {
  summary?: string;
  findings: Finding[];
}

/** What `outputSchema: findings` stands for. */
export const FINDINGS_SCHEMA = {
  type: "object",
  required: ["findings"],
  properties: {
    summary: { type: "string", description: "What you checked and how it came out." },
    findings: {
      type: "array",
      description: "Empty where you found nothing.",
      items: {
        type: "object",
        required: ["severity", "title"],
        properties: {
          severity: { enum: SEVERITIES },
          title: { type: "string" },
          file: { type: "string" },
          line: { type: "integer" },
          detail: { type: "string", description: "The trigger, the harm and the fix." },
        },
      },
    },
  },
};

const rank = (severity: Severity) => SEVERITIES.indexOf(severity);

const worstFirst = (a: Finding, b: Finding) =>
  rank(a.severity) - rank(b.severity) || (a.file ?? "").localeCompare(b.file ?? "") || (a.line ?? 0) - (b.line ?? 0);
const distinct = (texts: (string | undefined)[]) => [...new Set(texts.filter(Boolean))].join("\n") || undefined;

/** Several reviewers' lists as one, worst first. A fault that two have found stands once, with the words of both. */
export function mergeFindings(reviews: readonly Findings[]): Findings {
  const accounts = reviews.flatMap(({ findings }, reviewer) => findings.map((it) => ({ ...tidied(it), reviewer })));
  const findings = groupByFault(accounts).map((same): Finding => {
    const { reviewer: _, ...worst } = same.sort(worstFirst)[0] as (typeof accounts)[number];
    const isReworded = ({ title }: Finding) => title.trim().toLowerCase() !== worst.title.trim().toLowerCase();
    const words = same.flatMap((it) => [isReworded(it) ? `Also reported as: ${it.title}` : undefined, it.detail]);
    return { ...worst, line: same.find(({ line }) => line)?.line, detail: distinct(words) };
  });
  return { summary: distinct(reviews.map(({ summary }) => summary)), findings: findings.sort(worstFirst) };
}

/** Models write one place in several ways: with `./`, with backslashes, or with the line after a colon. */
function tidied(finding: Finding): Finding {
  const [, path = "", written] = /^(.*?)(?::(\d{1,9})(?:[:-]\d+)?)?$/s.exec(finding.file?.trim() ?? "") ?? [];
  const line = [finding.line, Number(written)].find((it) => Number.isSafeInteger(it) && Number(it) > 0);
  return { ...finding, file: path ? posix.normalize(path.replaceAll("\\", "/")) : undefined, line };
}

export function atLeast(severity: Severity, { findings }: Findings): Finding[] {
  return findings.filter((finding) => rank(finding.severity) <= rank(severity));
}

export function describeFindings({ summary, findings }: Findings): string {
  const entries = findings.map(({ severity, title, file, line, detail }, index) => {
    const place = file ? ` (${file}${line ? `:${line}` : ""})` : "";
    return `${index + 1}. [${severity}] ${title}${place}${detail ? `\n${detail.replace(/^/gm, "   ")}` : ""}`;
  });
  return [entries.join("\n") || "No findings.", summary].filter(Boolean).join("\n\n");
}
