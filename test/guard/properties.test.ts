import * as fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { judge } from "../../src/guard/judge.ts";
import { RULES } from "../../src/guard/rules/index.ts";
import { isWindowsCommand } from "../../src/guard/shell/powershell.ts";
import { quoted } from "../../src/guard/shell/shell.ts";
import { defaultPolicy } from "../../src/settings/policy.ts";
import { guardedProject } from "../support/guarded-project.ts";

const { ruleFor, context, remove } = guardedProject();
afterAll(remove);

describe("properties", () => {
  const seeded = (numRuns) => ({ seed: 20_261_225, numRuns });
  const blocked = fc.constantFrom(
    ...RULES.flatMap(({ id, stops }) => (id === "publish" ? [] : stops)).filter(
      (command) => !isWindowsCommand(command),
    ),
  );
  const wrappers = fc.constantFrom(
    (c) => `bash -c ${quoted(c)}`,
    (c) => `sudo -E env A=1 sh -ec ${quoted(c)}`,
    (c) => `timeout 5 nohup bash -lc ${quoted(c)} &`,
    (c) => `eval ${quoted(c)}`,
    (c) => `some-wrapper --level 3 bash -c ${quoted(c)}`,
    (c) => `printf %s ${quoted(c)} | sh`,
    (c) => `echo a | xargs sh -c ${quoted(c)}`,
    (c) => `find . -maxdepth 0 -exec sh -c ${quoted(c)} \\;`,
    (c) => `bash <<'END${c.length}'\n${c}\nEND${c.length}`,
    (c) => `( ${c}\n)`,
    (c) => `ls && { ${c}\n}`,
    (c) => `if ls; then :; else ${c}\nfi`,
    (c) => `for i in 1 2; do ${c}\ndone`,
    (c) => `f${c.length}() { ${c}\n}; f${c.length}`,
  );

  test("wrapping a blocked command keeps it blocked, by a rule", () => {
    const property = fc.property(blocked, fc.array(wrappers, { minLength: 1, maxLength: 3 }), (command, layers) => {
      expect(RULES.map(({ id }) => id)).toContain(ruleFor(layers.reduce((inner, wrap) => wrap(inner), command)));
    });
    return fc.assert(property, seeded(400));
  });

  test("quoting its words keeps it blocked", () => {
    const quotings = fc.constantFrom(
      (w) => w,
      (w) => `'${w}'`,
      (w) => `"${w}"`,
      (w) => `\\${w}`,
      (w) => `${w[0]}""${w.slice(1)}`,
      (w) => `$'${w}'`,
    );
    const plain = blocked.filter((command) => /^[\w ./:=-]+$/.test(command));
    const property = fc.property(plain, fc.array(quotings, { minLength: 10 }), (command, ways) => {
      const words = command.split(" ").map((word, index) => ways[index](word));
      expect(ruleFor(words.join(" "))).toBe(ruleFor(command));
    });
    return fc.assert(property, seeded(300));
  });

  test("as a message, any of them is harmless", () => {
    return fc.assert(
      fc.property(blocked, (command) => ruleFor(`git commit -m ${quoted(command)}`) === undefined),
      seeded(150),
    );
  });

  test("no input makes the guard fail", () => {
    const pieces =
      `rm -rf git find xargs sh -c eval cd python3 node -e cat grep sed curl ssh tar printf Remove-Item cmd pwsh ~ . .. * ** [ ] [[ ]] { } ( )
      $( $(( \${ $a a= a=( \` ' " \\ ; && | & > < << <<< \n for in do done if then fi case esac -exec {} ! , # \0 é constructor __proto__`.split(
        " ",
      );
    const soup = fc
      .array(fc.tuple(fc.constantFrom(...pieces), fc.constantFrom(" ", " ", "")), { maxLength: 10 })
      .map((list) => list.flat().join(""));
    const property = fc.property(
      fc.oneof({ arbitrary: soup, weight: 6 }, fc.string({ unit: "binary" })),
      fc.boolean(),
      (command, isWindows) => {
        const terms = { context: { ...context, isWindows }, policy: defaultPolicy(), readOnlyShell: true };
        const { objection } = judge([{ kind: "run", command }], terms);
        expect(objection?.rule, objection?.reason).not.toBe("guard-fault");
      },
    );
    return fc.assert(property, seeded(3000));
  });
});
