import { type Command, InvalidArgumentError, Option } from "commander";
import { SEVERITIES, type Severity } from "../../workflow/definition/findings.ts";

const FORMATS = ["markdown", "github", "sarif"] as const;

export interface ReviewFlags {
  failOn?: Severity;
  format?: (typeof FORMATS)[number];
  json?: boolean;
}

/** The flags of a command that ends by printing a run's findings. */
export function addReviewFlags(command: Command): void {
  const failOn = `exit with 1 on a finding this bad or worse: ${SEVERITIES.join(", ")}`;
  command
    .addOption(new Option("--fail-on <severity>", failOn).argParser(oneOf(SEVERITIES)).conflicts("detach"))
    .addOption(
      new Option("--format <name>", `print the findings as: ${FORMATS.join(", ")}`)
        .argParser(oneOf(FORMATS))
        .conflicts(["json", "detach"]),
    );
}

const oneOf = (words: readonly string[]) => (typed: string) => {
  const word = typed.trim().toLowerCase();
  if (!words.includes(word)) throw new InvalidArgumentError(`Use one of: ${words.join(", ")}.`);
  return word;
};
