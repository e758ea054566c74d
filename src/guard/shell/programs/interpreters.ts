import { streamText } from "../../action.ts";
import { followCode } from "../inline-code.ts";
import { parseOptions } from "../options.ts";
import { named, type Program } from "../shell.ts";

/** `codeOptions` carry the program's text. Without one, it is a file or comes on standard input. */
const interpreter =
  (codeOptions: string, otherValued: string): Program =>
  ({ name, args, stdin }, shell) => {
    const spelt = args.map((arg) => (name.startsWith("node") && arg === "-pe" ? "-p" : arg));
    const options = parseOptions(spelt, `${codeOptions} ${otherValued}`, true);
    const [file, ...rest] = options.operands;
    const given = options.values(codeOptions);
    shell.hasRunOthers = true;

    const [module] = name.startsWith("py") ? options.values("-m") : [];
    if (module) return shell.run([module, ...args.slice(args.indexOf(module) + 1)], stdin);
    if (given.length > 0) {
      followCode(given.join("\n"), options.operands, shell);
      if (!/^(perl|ruby)/.test(name) || !options.has("-n -p")) return;
      for (const operand of options.operands) {
        if (args.some((arg) => /^-[\dlnpaw]*i/.test(arg))) shell.write(operand, "edit");
        else shell.read(operand);
      }
    } else if (file === undefined || file === "-") followCode(streamText(stdin), rest, shell);
    else if (file === "eval") followCode(rest.at(-1) ?? "", [], shell);
    else if (name === "bun" && /^(x|run)$/.test(file)) return shell.run(rest, stdin);
    else {
      const written = shell.made.get(shell.locate(file))?.text;
      if (written !== undefined) followCode(streamText(written), rest, shell);
      // A tool is often started through its interpreter, as in `python manage.py flush`.
      else shell.run([file.replace(/\.[cm]?js$/, ""), ...rest], stdin);
    }
  };

export const INTERPRETERS: Record<string, Program> = {
  ...named("node nodejs bun deno tsx ts-node", interpreter("-e -p --eval --print", "-r --require --import --env-file")),
  ...named("python py pypy", interpreter("-c", "-m -W -X")),
  ...named("ruby perl", interpreter("-e -E", "-r -I -M")),
  php: interpreter("-r", "-d"),
};
