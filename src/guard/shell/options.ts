export interface ParsedOptions {
  operands: string[];
  /** The operands that came after `--`. */
  afterDashes: string[];
  /** Whether any of the space-separated options is given: `has("-f --force")`. */
  has(names: string): boolean;
  values(names: string): string[];
}

/**
 * Reads arguments as getopt does. `valued` lists the options that take a value. With `stopsAtOperand`, everything from
 * the first operand on is left alone, as a wrapper leaves the command that it runs.
 */
export function parseOptions(args: readonly string[], valued = "", stopsAtOperand = false): ParsedOptions {
  const takesValue = (name: string) => ` ${valued} `.includes(` ${name} `);
  const given: [name: string, value?: string][] = [];
  let operands: string[] = [];
  let afterDashes: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? "";
    if (arg === "--") {
      afterDashes = args.slice(index + 1);
      break;
    }
    if (!arg.startsWith("-") || arg === "-") {
      if (stopsAtOperand) {
        operands = args.slice(index);
        break;
      }
      operands.push(arg);
    } else if (arg.startsWith("--") || takesValue(arg)) {
      const equals = arg.indexOf("=");
      if (equals > 0) given.push([arg.slice(0, equals), arg.slice(equals + 1)]);
      else given.push([arg, takesValue(arg) ? args[++index] : undefined]);
    } else {
      for (let at = 1; at < arg.length; at++) {
        const name = `-${arg[at]}`;
        given.push([name, takesValue(name) ? arg.slice(at + 1) || args[++index] : undefined]);
        if (takesValue(name)) break;
      }
    }
  }
  const among = (names: string) => given.filter(([name]) => ` ${names} `.includes(` ${name} `));
  return {
    operands: operands.concat(afterDashes),
    afterDashes,
    has: (names) => among(names).length > 0,
    values: (names) => among(names).flatMap(([, value]) => value ?? []),
  };
}

/** A git command line, past git's own options. */
export function parseGit(args: readonly string[]): {
  folders: string[];
  verb: string;
  rest: string[];
  own: ParsedOptions;
} {
  const options = parseOptions(args, "-C -c --git-dir --work-tree --namespace --config-env", true);
  const [verb = "", ...rest] = options.operands;
  const alias = options.values("-c").find((setting) => setting.startsWith(`alias.${verb}=`));
  const [meant = verb, ...implied] = alias?.slice(alias.indexOf("=") + 1).split(" ") ?? [];
  return { folders: options.values("-C --work-tree"), verb: meant, rest: [...implied, ...rest], own: options };
}
