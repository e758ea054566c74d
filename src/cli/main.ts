import { resolvePaths } from "../cline/files/paths.ts";
import { messageOf } from "../system/errors.ts";
import { printable } from "../text/clip.ts";
import { exitCodeOf } from "./exit-codes.ts";
import { createProgram } from "./program.ts";

const program = createProgram(resolvePaths(process.env));

// A reader such as head may leave before all is written. A command that hosts runs goes on without it.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE" && !/^(run|send|mcp)$/.test(program.args[0] ?? "")) process.exit();
});

try {
  await program.parseAsync();
} catch (error) {
  const lacksSqlite = (error as NodeJS.ErrnoException).code === "ERR_UNKNOWN_BUILTIN_MODULE";
  console.error(
    `crew: ${lacksSqlite ? `This needs Node 22.13 or later, not ${process.version}.` : printable(messageOf(error))}`,
  );
  process.exitCode = exitCodeOf(error);
}
