/** Reviewers point at one fault from neighbouring lines. */
const NEAR_LINES = 3;
/** How many of the next findings in a file each is compared with, which keeps the cost linear. */
const WINDOW = 40;
/** Two accounts with this many words each, and none in common, are of different faults. */
const TELLING_WORDS = 6;
const STEM_LETTERS = 5;
const FILLER = new Set(
  "the and for with that this when not are was its can may has have from into but any all which will does should would there than then".split(
    " ",
  ),
);

export interface Account {
  /** Which review it comes from. */
  reviewer: number;
  title: string;
  file?: string;
  line?: number;
  detail?: string;
}

interface Entry<T> {
  account: T;
  title: Set<string>;
  words: Set<string>;
  group: Entry<T>[];
}

/** Groups the accounts that are of one fault. What one reviewer lists apart stays apart, unless it is a plain repeat. */
export function groupByFault<T extends Account>(accounts: readonly T[]): T[][] {
  const repeats = Map.groupBy(accounts, ({ file, line, title }) =>
    JSON.stringify([file, line, title.trim().toLowerCase()]),
  );
  const groups = [...repeats.values()].map((same) => {
    const group: Entry<T>[] = [];
    for (const account of same) {
      const { title, detail = "" } = account;
      group.push({ account, group, title: stemsOf(title), words: stemsOf(`${title} ${detail}`) });
    }
    return group;
  });
  const entries = groups.flatMap((group) => group.slice(0, 1));
  const pairs = [...Map.groupBy(entries, ({ account }) => account.file).values()].flatMap((inFile) =>
    inFile
      .sort((a, b) => (a.account.line ?? 0) - (b.account.line ?? 0))
      .flatMap((a, at) => inFile.slice(at + 1, at + WINDOW).map((b) => ({ a, b, score: likeness(a, b) })))
      .filter(({ score }) => score > 0),
  );
  // The likeliest pairs go first, so that each of two faults on one line finds its own twin.
  for (const { a, b } of pairs.sort((one, other) => other.score - one.score)) {
    const reviewers = new Set(a.group.map(({ account }) => account.reviewer));
    if (b.group.some(({ account }) => reviewers.has(account.reviewer))) continue;
    for (const moved of b.group.splice(0)) a.group.push(Object.assign(moved, { group: a.group }));
  }
  return groups.filter((group) => group.length > 0).map((group) => group.map(({ account }) => account));
}

/** 0 where they are different faults. The less their places agree, the more their words must. */
function likeness(a: Entry<Account>, b: Entry<Account>): number {
  const [one, other] = [a.account, b.account];
  if (!one.file || !one.line || !other.line) {
    const share = a.title.intersection(b.title).size / a.title.union(b.title).size;
    return share >= 0.6 ? share : 0;
  }
  const distance = Math.abs(one.line - other.line);
  if (distance > NEAR_LINES) return 0;
  const share = Math.max(overlap(a.title, b.title), overlap(a.words, b.words));
  if (distance > 0) return share >= 0.3 ? share : 0;
  return share > 0 || Math.min(a.words.size, b.words.size) < TELLING_WORDS ? share + 0.1 : 0;
}

const overlap = (a: Set<string>, b: Set<string>) => a.intersection(b).size / (Math.min(a.size, b.size) || 1);

function stemsOf(text: string): Set<string> {
  const words =
    text
      .slice(0, 2_000)
      .toLowerCase()
      .match(/[\p{L}\p{N}]{3,}/gu) ?? [];
  return new Set(
    words.filter((word) => !FILLER.has(word)).map((word) => word.replace(/s$/, "").slice(0, STEM_LETTERS)),
  );
}
