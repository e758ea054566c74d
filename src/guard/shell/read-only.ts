import { type Command, parse, type SyntaxNode } from "unbash";
import { firstUnfit } from "./plain-syntax.ts";
import type { Surroundings } from "./read-only/arguments.ts";
import { onlyLooks } from "./read-only/programs.ts";
import { Values } from "./read-only/values.ts";
import { isHarmlessSetting, isOwnVariable } from "./read-only/variables.ts";

const STRUCTURE =
  /^(Redirected|While|Case|CaseItem|Time|ArrayValue|AnsiCQuoted|HereDoc\w*|Test(Command|Logical|Not|Group)|Arithmetic(Expansion|Command|For|Binary|Unary|Ternary|Group)|Default|Remove|Replace|CaseModification|Slice)$/;

/**
 * The part of a command that keeps it from being shown to change nothing. Nothing where it is read-only. Without
 * `hasFile`, a command whose harmlessness depends on the project's files is not.
 */
export function whatMayWrite(source: string, hasFile: Surroundings["hasFile"] = () => true): string | undefined {
  const tree = parse(source);
  const values = new Values(tree, hasFile);

  const commandFits = (command: Command) => {
    const settings = command.prefix.filter((part) => part.type === "Assignment");
    if (!command.name) return settings.every(({ name }) => isOwnVariable(name));
    const argv = values.argumentsOf(command);
    return (
      settings.every(({ text }) => isHarmlessSetting(text) || (argv[0] === "read" && text.startsWith("IFS="))) &&
      onlyLooks(argv, {
        hasFile,
        isFedNames: () => values.isFedNames(command),
        isReadOnly: (script) => whatMayWrite(script, hasFile) === undefined,
      })
    );
  };

  // Bash evaluates an index, an offset or a compared number as arithmetic, in which a variable's text can run a command.
  const fits = (node: SyntaxNode): boolean | undefined => {
    switch (node.type) {
      case "Command":
        return commandFits(node);
      case "Assignment":
        return (
          !node.index &&
          !(node.value.type === "ArrayValue" && node.value.elements.some(({ text }) => text.startsWith("[")))
        );
      case "For":
        return isOwnVariable(node.name.value);
      case "ParameterExpansion": {
        const { prefix, index, operation } = node;
        if (prefix === "!" || (index && !/^([@*]|\d+)$/.test(index.text))) return false;
        if (operation?.type === "Slice")
          return [operation.offset, operation.length].every((it) => /^[\d -]*$/.test(it?.text ?? ""));
        if (operation?.type === "Default") return !operation.operator.endsWith("=");
        return !operation || STRUCTURE.test(operation.type);
      }
      case "ArithmeticWord":
        return values.isNumeric(node.value);
      case "TestUnary":
        return !/^-[vR]$/.test(node.operator);
      case "TestBinary":
        return (
          !/^-(eq|ne|[lg][te])$/.test(node.operator) || (values.isNumber(node.left) && values.isNumber(node.right))
        );
      case "Redirect":
        // A computed name could be one of Bash's network devices.
        return node.operator === "<" && node.target && !values.isFileName(node.target) ? false : undefined;
      default:
        return STRUCTURE.test(node.type) || undefined;
    }
  };
  return firstUnfit(source, fits, tree);
}
