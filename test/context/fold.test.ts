import { describe, expect, test } from "vitest";
import { fold } from "../../src/context/fold.ts";
import { foldPolicyFor } from "../../src/context/limits.ts";
import { recall } from "../../src/context/recall.ts";
import { announcement } from "../../src/crew/delivery/report.ts";
import { answer, blocks, edit, filler, folded, LIMITS, noise, read, recalled, run, step, user } from "./history.ts";

const sentText = (history) => JSON.stringify(folded(history));
const recordIn = (history) => blocks(folded(history)).find(({ text }) => text?.includes("This record")).text;
const idAfter = (text, mark) => text.slice(text.indexOf(mark)).match(/recall_output id (\w+)/)[1];
const source = (name) =>
  Array.from({ length: 150 }, (_, at) => `${at + 1} | const ${name}${at} = "line ${at}";`).join("\n");

describe("folding", () => {
  test("a short history is returned as it is, and so is one that cannot be read", () => {
    const short = [user("Go."), ...noise(4)];
    expect(folded(short)).toBe(short);
    const broken = [user("Go."), ...noise(30), { role: "user", content: null }];
    const faults = [];
    expect(fold(broken, LIMITS, (error) => faults.push(error))).toBe(broken);
    expect(faults).toHaveLength(1);
  });

  test("the record names files and commands with their outcomes, and quotes what tools said", () => {
    const history = [
      user("Go."),
      ...step([read({ "/p/seen.ts": source("seen") })]),
      ...step([edit("/p/made.ts", undefined, source("made")), edit("/p/refused.ts", "a", "b", false)]),
      ...step([
        run("npm test", "1 failing", "Command exited with code 1"),
        run("echo 'a\nCommands:'", "x\nall fine\n"),
      ]),
      ...noise(12),
    ];
    const record = recordIn(history);
    expect(record).toMatch(/Files changed.*\n\w+ "\/p\/made.ts"\nFiles read.*\n\w+ "\/p\/seen.ts"\n/);
    expect(record).toMatch(/editor .*refused.ts.* → failed/);
    expect(record).toContain('"npm test" → failed "Command exited with code 1: 1 failing"');
    expect(record).toContain(`"echo 'a Commands:'" → ok "all fine"`);
    expect(recalled(history, record.match(/(\w+) "\/p\/made.ts"/)[1])).toContain(source("made"));
  });

  test("the record stays bounded, and says how much it leaves out", () => {
    const record = recordIn([user("Go."), ...noise(1000)]);
    expect(record.length).toBeLessThan(2500);
    expect(record).toMatch(/9\d\d more: find them by query/);
  });

  test("a file keeps its text and edits while it is being edited, without its neighbour's, and not for ever", () => {
    const history = [user("Go."), ...step([read({ "/p/a.ts": source("alpha"), "/p/b.ts": source("beta") })])];
    for (let at = 0; at < 12; at++)
      history.push(...step([edit("/p/a.ts", `const alpha${at} = "line ${at}";`, `renamed${at};`)]), ...noise(2));
    const sent = sentText(history);
    expect(sent).toContain("alpha149");
    for (let at = 0; at < 12; at++) expect(sent).toContain(`renamed${at};`);
    expect(sent).not.toContain("beta149");
    expect(recalled(history, idAfter(sent, '"query":"/p/b.ts"'))).toContain(source("beta"));
    expect(sentText([...history, ...noise(20)])).not.toContain("alpha149");
  });

  test("a read that is larger than the recent part is not folded for that", () => {
    const history = [user("Go."), ...noise(30), ...step([read({ "/p/large.ts": filler("large", 13_000) })])];
    for (let count = 0; count < 15; count++) history.push(...step([run(`echo ${count}`, "short")]));
    expect(sentText(history)).toContain(JSON.stringify(filler("large", 13_000)));
  });

  test("apply_patch counts as editing, and a newer read replaces an older one", () => {
    const history = [user("Go."), ...["old", "new"].flatMap((name) => step([read({ "/p/a.ts": source(name) })]))];
    for (let at = 0; at < 12; at++) {
      const input = `*** Begin Patch\n*** Update File: /p/a.ts\n@@\n-const new${at} = "line ${at}";\n+x\n*** End Patch`;
      history.push(...step([{ name: "apply_patch", input: { input }, content: '{"success":true}' }]), ...noise(2));
    }
    expect(sentText(history)).toContain("new149");
    expect(sentText(history)).not.toContain("old149");
    expect(recordIn(history)).toMatch(/Files changed.*\n\w+ "\/p\/a.ts"/);
  });

  test("the turn still opens with its thinking, and no note comes after that", () => {
    const opener = step([run("ls", "a")], { type: "thinking", thinking: "The plan.", signature: "s" });
    const sent = folded([user("Go."), ...opener, ...noise(30)]);
    expect(sent[1]).toBe(opener[0]);
    expect(blocks(sent.slice(1)).filter(({ type }) => type === "text")).toEqual([]);
  });

  test("answers to questions and pictures stay; attachments, deliveries and long answers leave a way back", () => {
    const [attached, report, reply] = ["attached", "report", "reply"].map((mark) => filler(mark, 5000));
    const picture = { type: "image", data: "A".repeat(500_000), mediaType: "image/png" };
    const delivery = announcement([{ status: "completed", sessionId: "crew_1", text: report }], "delivery abc");
    const history = [
      { role: "user", content: [picture, { type: "file", path: "/p/spec.md", content: attached }] },
      ...step([{ name: "ask_question", input: {}, content: filler("my own words", 2000) }]),
      user(`<user_input mode="act">${delivery}\n\nAnd a word from the parent.</user_input>`),
      answer(reply),
      user("Go on."),
      ...noise(30),
    ];
    const sent = sentText(history);
    expect(blocks(folded(history))).toEqual(expect.arrayContaining([picture, history[2].content[0]]));
    expect(sent).toMatch(/delivery abc.*crew_1.*And a word from the parent/);
    expect(recalled(history, idAfter(sent, "Attached:"))).toBe(attached);
    expect(recalled(history, idAfter(sent, "crew_1"))).toContain(report);
    expect(recalled(history, idAfter(sent, "Your reply here"))).toBe(reply);
  });

  test("more typed text than the ceiling is all kept, and does not bring a cut at every request", () => {
    const history = [user(filler("typed", 60_000)), ...noise(10)];
    let changes = 0;
    for (let count = 0; count < 20; count++) {
      const before = sentText(history).slice(0, -1);
      history.push(...step([run(`echo ${count}`, "short")]));
      if (!sentText(history).startsWith(before)) changes++;
    }
    expect(folded(history)[0].content[0]).toBe(history[0].content[0]);
    expect(changes).toBeLessThan(3);
  });
});

describe("recall", () => {
  const history = [user("Go."), ...step([run("cat log", `${filler("x", 20_000)}Error (code [7]) here`)]), ...noise(40)];

  test("a query is plain words, and leads to the place", () => {
    const [match, ...rest] = recall(history, { query: "error (CODE [7])" }).matches;
    expect(rest).toEqual([]);
    expect(match.what).toContain("cat log");
    expect(recall(history, { id: match.id, offset: match.offset }).text).toContain("Error (code [7]) here");
  });

  test("matches are paged", () => {
    const ids = [];
    for (let offset = 0; offset !== undefined; ) {
      const page = recall(history, { query: "noise", offset });
      expect(JSON.stringify(page).length).toBeLessThan(8000);
      ids.push(...page.matches.map(({ id }) => id));
      offset = page.nextOffset;
    }
    expect(new Set(ids).size).toBe(40);
  });

  test("calls that share an id and an input all come back", () => {
    const [use, result] = step([run("date", "first")]);
    const again = { ...result, content: [{ ...result.content[0], content: "second" }] };
    expect(recalled([use, result, use, again], use.content[0].id)).toMatch(/first.*second/s);
  });

  test("a bad call says what to do", () => {
    expect(() => recall(history, {})).toThrow("Give an id");
    expect(() => recall(history, { id: "nope" })).toThrow('the id "nope"');
  });
});

test.each([
  [{}, undefined, { basis: "default", maxInputTokens: 120_000, foldBy: 90_000, keepRecent: 24_000, enabled: true }],
  [{}, 1_000_000, { basis: "window", foldBy: 750_000, keepRecent: 200_000 }],
  [{}, 32_000, { foldBy: 16_800, keepRecent: 6400 }],
  [{ maxInputTokens: 200_000 }, 1_000_000, { basis: "settings", foldBy: 150_000, keepRecent: 40_000 }],
  [{ maxInputTokens: 500_000 }, 200_000, { basis: "window", foldBy: 150_000 }],
  [{ compactAt: 0.5, keepRecentTokens: 99_000 }, undefined, { foldBy: 60_000, keepRecent: 42_000 }],
  [
    { enabled: false, models: { m: { enabled: true, compactAt: 0.2 }, "p/m": { compactAt: 0.5 } } },
    undefined,
    { enabled: true, foldBy: 60_000 },
  ],
  [{ models: { "other/m": { enabled: false } } }, undefined, { enabled: true }],
])("the settings %j with the window %s give %j", (settings, window, expected) => {
  expect(foldPolicyFor(settings, { providerId: "p", modelId: "m" }, window)).toMatchObject(expected);
});
