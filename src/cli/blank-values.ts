import type { Command, Option } from "commander";
import { isBlank } from "../formats/blanks.ts";

/** Makes a blank value, such as an unset variable in a script gives, count as not given, in every command. */
export function ignoreBlankValues(command: Command): void {
  for (const option of command.options.filter(({ required, optional }) => required || optional))
    ignoreBlank(command, option);
  for (const argument of command.registeredArguments.filter(({ variadic }) => !variadic)) {
    const { parseArg = (text: string) => text } = argument;
    argument.argParser((text, previous) => {
      if (!isBlank(text)) return parseArg(text, previous);
      return argument.required ? command.error(`error: missing required argument '${argument.name()}'`) : previous;
    });
  }
  command.commands.forEach(ignoreBlankValues);
}

function ignoreBlank(command: Command, option: Option): void {
  const { parseArg = (text: string) => text } = option;
  const key = option.attributeName();
  option.argParser((text, previous) => (isBlank(text) ? previous : parseArg(text, previous)));
  // Commander stores "" where a parser gives nothing.
  command.on(`option:${option.name()}`, () => {
    if (command.getOptionValue(key) === "") command.setOptionValue(key, undefined);
  });
}
