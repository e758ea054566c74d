import { dollars, duration, tokenCount } from "../../text/figures.ts";

type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const isReport = (value: unknown): value is Fields => isFields(value) && "sessionId" in value && "seconds" in value;

/** Marks what a subagent has written, so that no part of it can end the frame or open another. */
export function framed(output: string): string {
  return `<subagent_output>\n${output.replace(/<(\/?subagent_output)/gi, "&lt;$1")}\n</subagent_output>`;
}

/**
 * A tool's result in lines, for the editor, which shows a person the same text as the model. The fields keep the names
 * by which the tools' descriptions know them.
 */
export function proseOf(result: object): string {
  if (isReport(result)) return framed(reportInProse(result));
  // `begins` stands in for a text that is out of sight.
  const { text, begins: _, results, ...rest } = result as Fields;
  const reports = Array.isArray(results) ? results.map(proseOf) : [];
  const whole = typeof text === "string" ? text : "";
  // A wait's summary quotes a reply, which must stand only inside its frame.
  const words = reports.length > 0 ? whole.replace(/(\d+ results?): .*/s, "$1.") : whole;
  const parts = words.includes("\n") ? [linesOf(rest), words] : [words, linesOf(rest)];
  return [...parts, ...reports].filter(Boolean).join("\n\n");
}

/** What became of the run, what it cost, and then its own words. */
export function reportInProse(report: object): string {
  const { label, status, seconds, model, tokens, cost, text, begins: _, data, ...rest } = report as Fields;
  const price = dollars({ cost: Number(cost) || 0, unpriced: cost === "unknown" });
  const figures = `${duration(Number(seconds) * 1000)} on ${model}, ${tokenCount(Number(tokens))} tokens, ${price}`;
  const facts = linesOf({ ...rest, data: data === undefined ? undefined : JSON.stringify(data) });
  return [`${label}: ${status} (${figures})\n${facts}`, text].filter(Boolean).join("\n\n");
}

function linesOf(fields: Fields): string {
  return stated(fields)
    .flatMap(([name, value]) => {
      if (isFields(value)) return linesOf(Object.fromEntries(stated(value).map(([key, it]) => [`${name} ${key}`, it])));
      return Array.isArray(value) ? [`${name}:`, ...value.map((item) => `- ${inLine(item)}`)] : `${name}: ${value}`;
    })
    .join("\n");
}

function inLine(value: unknown): string {
  if (Array.isArray(value)) return value.map(inLine).join(", ");
  if (!isFields(value)) return String(value);
  return stated(value)
    .map(([name, it]) => `${name}: ${inLine(it)}`)
    .join("; ");
}

const stated = (fields: Fields) =>
  Object.entries(fields).filter(([, value]) => value !== undefined && !(Array.isArray(value) && value.length === 0));
