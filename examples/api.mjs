// Hands a task to a subagent from a program, on the provider that Cline last used. It works in the present folder:
//   node path/to/examples/api.mjs "Map the auth module"
import { openCrew } from "cline-crew";

const crew = await openCrew({ cwd: process.cwd() });
try {
  const run = await crew.start({ task: process.argv[2] ?? "Tell me how this project is laid out." });
  for await (const { type, detail } of run.events()) console.error(type, detail);
  const { status, text, reason } = await run.result();
  console.log(text);
  if (status !== "completed") throw new Error(`The run ended as ${status}. ${reason}`);
} finally {
  await crew.close();
}
