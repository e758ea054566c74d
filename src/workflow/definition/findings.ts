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

/** Several reviewers' lists as one, worst first. A finding that two gave alike stands once, at its worst. */
export function mergeFindings(reviews: readonly Findings[]): Findings {
  const sorted = reviews
    .flatMap(({ findings }) => findings)
    .sort(
      (a, b) =>
        rank(a.severity) - rank(b.severity) ||
        (a.file ?? "").localeCompare(b.file ?? "") ||
        (a.line ?? 0) - (b.line ?? 0),
    );
  const alike = Map.groupBy(sorted, ({ file, line, title }) =>
    JSON.stringify([file, line, title.trim().toLowerCase()]),
  );
  const distinct = (texts: (string | undefined)[]) => [...new Set(texts.filter(Boolean))].join("\n") || undefined;
  return {
    summary: distinct(reviews.map(({ summary }) => summary)),
    findings: [...alike.values()].map((same) => ({
      ...(same[0] as Finding),
      detail: distinct(same.map(({ detail }) => detail)),
    })),
  };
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
