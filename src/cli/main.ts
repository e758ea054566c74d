import { resolvePaths } from "../cline/files/paths.ts";
import { messageOf, UnwritableError } from "../system/errors.ts";
import { printable } from "../text/clip.ts";
import { exitCodeOf } from "./exit-codes.ts";
import { handleOutputFaults } from "./output-faults.ts";
import { createProgram } from "./program.ts";

const program = createProgram(resolvePaths(process.env));

handleOutputFaults(() => program.args[0]);

try {
  await program.parseAsync();
} catch (error) {
  const lacksSqlite = (error as NodeJS.ErrnoException).code === "ERR_UNKNOWN_BUILTIN_MODULE";
  console.error(
    `crew: ${lacksSqlite ? `This needs Node 22.13 or later, not ${process.version}.` : printable(messageOf(error))}`,
  );
  process.exitCode = exitCodeOf(error);
  // A run that could not write its end has not tidied up, and what it started ends with this process.
  if (error instanceof UnwritableError) process.exit();
}
