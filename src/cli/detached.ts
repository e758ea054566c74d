// The program of a detached run's two processes. The keeper stays small, so each loads only its own code.
import { takeAssignment } from "../app/detach/process.ts";
import { messageOf } from "../system/errors.ts";

// Whoever started this process may be gone.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
// A limit on the size of files is to fail the write. A library would pass its signal on, which kills.
process.on("SIGXFSZ", () => {});

try {
  const assignment = takeAssignment(process.env);
  if (process.argv[2] === "keeper") await (await import("../app/detach/keeper.ts")).keep(assignment, process.env);
  else await (await import("../app/detach/host.ts")).host(assignment, process.env);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
process.exit();
