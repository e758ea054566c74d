import type { Step } from "../../ledger/plan.ts";
import type { Check } from "../../ledger/spec.ts";
import { clip } from "../../text/clip.ts";
import { forPowerShell, isSafeOnWindows, SLOT } from "../definition/check-powershell.ts";
import { type Slot, slotsIn } from "../definition/check-slots.ts";
import { asText, nameOf, partsOf, type Values, valueAt } from "../definition/template.ts";

/** Linux refuses a longer variable. */
const MAX_VALUE_BYTES = 120_000;
/** A value can reach arithmetic through a variable or a function's argument, and bash runs what an index there holds. */
const COMPUTES = /\(\(|\$\[|\blet\s|\[\[.*\s-(v|eq|ne|[lg][te])\s|\$\{\w+(\[|:[^-=?+])/s;
const RUNS_IN_ARITHMETIC = /\[[^[]*(\$[({]|[<>]\(|`)/;

/** The values travel in variables, so the shell never parses them. */
export function checkOf(
  { run, retries, timeoutSeconds }: NonNullable<Step["check"]>,
  values: Values,
  platform = process.platform,
): Check {
  const slots = slotsIn(run);
  const variables: Record<string, string> = {};
  for (const [name, value] of Object.entries({ CREW_INPUT: values.input, CREW_ITEM: values.item }))
    if (value !== undefined && fitsInVariable(asText(value))) variables[name] = asText(value);

  const passed: { name: string; value: string }[] = [];
  const pieces = partsOf(run).map((part) => {
    if (typeof part === "string") return { command: part, shown: part };
    const { quote, opensWord } = slots[passed.length] as Slot;
    const value = asText(valueAt(part, values));
    const subject = `The command cannot take ${nameOf(part)}, "${clip(value, 80)}":`;
    if (!fitsInVariable(value)) throw new Error(`${subject} it is too long or holds a NUL character.`);
    if (opensWord && /^--?[a-z]/i.test(value)) throw new Error(`${subject} it would be an option. Put -- before it.`);
    if (COMPUTES.test(run) && RUNS_IN_ARITHMETIC.test(value))
      throw new Error(`${subject} it does arithmetic, in which bash could run part of it.`);
    if (platform === "win32" && !isSafeOnWindows(value))
      throw new Error(
        `${subject} Windows cannot pass it on unchanged. A script can read $env:CREW_INPUT and $env:CREW_ITEM.`,
      );
    const name = `CREW_VALUE_${passed.length + 1}`;
    passed.push({ name, value });
    variables[name] = value;
    const closed = (word: string) => `${quote}${word}${quote}`.replaceAll("\n", "");
    return { command: closed(`"\${${name}}"`), shown: quoted(value, quote) };
  });
  const joined = (key: "command" | "shown") => pieces.map((piece) => piece[key]).join("");
  const template = partsOf(run).map((part) => (typeof part === "string" ? part : SLOT));
  const { command, shown } =
    platform === "win32"
      ? forPowerShell(template.join(""), passed)
      : { command: joined("command"), shown: joined("shown") };
  return { command, shown: clip(shown, 2000), variables, retries, timeoutSeconds };
}

function fitsInVariable(value: string): boolean {
  return !value.includes("\0") && Buffer.byteLength(value) <= MAX_VALUE_BYTES;
}

/** The child may run the command as it is shown, so that has to be safe too. */
function quoted(value: string, quote: string): string {
  if (/^[\w./-]+$/.test(value)) return value;
  return quote === "\n" ? "…" : `${quote}'${value.replaceAll("'", "'\\''")}'${quote}`;
}
