import type { NextStep } from "../app/reading/next-step.ts";

/** `program` is `crew`, or `/crew` inside Cline, which can send a message and takes no options. */
export function describeNextStep({ advice, command, raise }: NextStep, program = "crew"): string {
  const typed = raise ? command : command.replace(/^crew send/, `${program} send`);
  return `${advice ? `${advice} ` : ""}To go on: ${typed}`;
}
