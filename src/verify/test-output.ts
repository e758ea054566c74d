/** What a test runner's output tells. Runners that are not known here give no counts and no names. */
export interface TestReport {
  counts?: { ran: number; failed: number; skipped: number };
  passing: string[];
  failing: string[];
}

/** TAP, node:test, Jest, Vitest, Mocha, pytest, unittest, cargo and go. */
const PASSING = [
  /^\s*ok \d+ (?:- )?(?!.*# (?:SKIP|TODO))(.+)/,
  /^\s*[✔✓√] (?!.*# (?:SKIP|TODO))(.+)/,
  /^test (.+) \.\.\. ok$/,
  /^(\S+::\S+) PASSED/,
  /^\s*(?:--- )?PASS(?:ED)?:? +(\S.*)/,
];
const FAILING = [
  /^\s*not ok (?:\d+ )?(?:- )?(?!.*# TODO)(.+)/,
  /^\s*[✖✕✗×] (?!failing tests:|\d+ problems?|.*# TODO)(.+)/,
  /^\s*● (?!Console)(.+ › .+)/,
  /^test (.+) \.\.\. FAILED$/,
  /^(?:FAILED|ERROR) (\S+\.\w+(?:::.+?)?)(?: - .*)?$/,
  /^ERROR: (\w+ \([\w.]+\))/,
  /^\s*(?:--- )?FAIL:?\s+(\S.*)/,
];
const SUMMARY = /^[=\s]*(?:Tests:?|test result: \w+\.)?\s*\d+ (?:pass|fail|skipped|pending|todo|xfailed|deselected)/;
const DURATION = /\s+\(?\d[\d.]* ?m?s\)?$|\s+\(line \d+\)/;
const MAX_LINE_CHARS = 500;

export function readTestOutput(output: string): TestReport {
  const lines = output.split(/\r?\n/).filter((line) => line.length <= MAX_LINE_CHARS);
  const named = (patterns: RegExp[]) => {
    const names = lines.flatMap((line) => patterns.flatMap((pattern) => pattern.exec(line)?.[1] ?? []));
    return [...new Set(names.map((name) => name.replace(DURATION, "").trim()))];
  };
  return { counts: countsIn(lines), passing: named(PASSING), failing: named(FAILING) };
}

function countsIn(lines: string[]): TestReport["counts"] {
  const matching = (pattern: RegExp) => lines.filter((line) => pattern.test(line));
  const summary = [
    ...matching(SUMMARY),
    ...matching(/^[#ℹ] (pass|fail|skipped|skip|todo) +\d+$/).map((line) => line.replace(/^. (\w+) +(\d+)/, "$2 $1")),
  ].join("\n");
  const unittest = matching(/^(Ran \d+ tests? in |(OK|FAILED) \(.*=\d+\)$)/).join("\n");
  if (!summary && !unittest) return undefined;
  const sum = (text: string, pattern: RegExp) =>
    [...text.matchAll(pattern)].reduce((total, [, count]) => total + Number(count), 0);
  // Pytest counts each failed part of a test, but not each part that passed.
  const failed = sum(summary, /(\d+) fail(?:ed|ing)?\b/g) - matching(/^SUBFAIL/).length;
  const unittestSkipped = sum(unittest, /(?:skipped|expected failures)=(\d+)/g);
  return {
    ran: sum(summary, /(\d+) pass(?:ed|ing)?\b/g) + failed + sum(unittest, /Ran (\d+)/g) - unittestSkipped,
    failed: failed + sum(unittest, /(?<!expected )(?:failures|errors)=(\d+)/g),
    skipped: sum(summary, /(\d+) (?:skip|pending|todo|ignored|xfailed|deselected)/g) + unittestSkipped,
  };
}
