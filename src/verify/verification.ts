export type Verdict = "verified" | "tests_changed" | "unverified" | "failed";

/** A command that tells whether the project works. */
export interface ProjectCheck {
  command: string;
  /** A `detected` one is the repository's choice, and the others are the user's. */
  source: "flag" | "settings" | "detected";
}

export interface CheckResult extends ProjectCheck {
  /** On the delivered tree. Absent where it was not run. */
  passed?: boolean;
  /** On the starting tree. */
  passedBefore?: boolean;
  /** With the original tests on the new code. Absent where the tests are as they were. */
  passedWithOriginalTests?: boolean;
  /** The tests that fail now and did not before, where the output names them. */
  newFailures?: string[];
  /** How the run that counts against the change ended, and what it printed. */
  output?: string;
}

/** What the crew found by running the project's checks itself. */
export interface Verification {
  verdict: Verdict;
  /** The git tree of the files for which the verdict holds. `null` where there is none, as outside git. */
  tree: string | null;
  checks: CheckResult[];
  /** Why it is not `verified`. */
  reason?: string;
  /** The changed files that hold tests or decide how they run. */
  changedTests?: string[];
  /** What the builder said when it kept those changes. */
  justification?: string;
  notes?: string[];
}

export function unverified(reason: string, checks: readonly ProjectCheck[] = [], tree?: string): Verification {
  return { verdict: "unverified", tree: tree ?? null, checks: [...checks], reason };
}

/** A few lines for a person or a model, the verdict first. */
export function describeVerification(verification: Verification): string {
  const { verdict, checks, reason, changedTests = [], justification, notes = [] } = verification;
  const word = (passed: boolean) => (passed ? "passed" : "failed");
  const lines = checks.map(({ command, passed, passedBefore, passedWithOriginalTests: original }) => {
    const facts = [
      passed === undefined ? "not run" : word(passed),
      original !== undefined && `${word(original)} with the original tests`,
      passedBefore === false && "failed before the change",
    ];
    return `${command}: ${facts.filter(Boolean).join(", ")}`;
  });
  const details = [
    ...lines,
    changedTests.length > 0 && `Changed tests: ${listed(changedTests)}`,
    justification && `The builder says: ${justification}`,
    ...notes,
  ];
  const heading = `Verification: ${verdict}.${reason ? ` ${reason}` : ""}`;
  return [heading, ...details.flatMap((line) => (line ? `  ${line}` : []))].join("\n");
}

export function listed(names: readonly string[], most = 10): string {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}
