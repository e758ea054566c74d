import { readSync, realpathSync, writeSync } from "node:fs";
import { resolve } from "node:path";
import { openGuard } from "../../app/open-guard.ts";
import { resolvePaths } from "../../cline/files/paths.ts";
import { readHookPayload } from "../../cline/messages/hook-payload.ts";
import { dispatch, type HookReply } from "../../file-hook/dispatch.ts";
import { UnseenBlocks } from "../../file-hook/unseen-blocks.ts";
import { Unreadable } from "../../guard/action.ts";
import { cannotJudge } from "../../guard/judge.ts";
import { exists, isWithin, native, portable, real } from "../../guard/paths.ts";
import { repositoryOf } from "../../guard/repository.ts";
import { HOOK_EVENTS } from "../../settings/hook-events.ts";
import { messageOf } from "../../system/errors.ts";
import { printable } from "../../text/clip.ts";

const MAX_INPUT_BYTES = 32 << 20;
const INPUT_PATIENCE_MS = 3_000;
/** What a pipe takes in one piece. */
const SHORT_REPLY_CHARS = 128;

/** `crew hook <Event> [--behind <file>]`. Whatever happens, it prints one JSON object and leaves the exit code 0. */
export async function hookCommand([name, flag, behind]: readonly string[]): Promise<void> {
  const event = HOOK_EVENTS.find((known) => known === name);
  let reply: HookReply;
  try {
    if (!event) throw new Error(`"${name ?? ""}" is not a hook event. These are: ${HOOK_EVENTS.join(", ")}`);
    const payload = readHookPayload(readInput());
    const cwd = realpathSync(process.cwd());
    const paths = resolvePaths(process.env);
    const place = { env: process.env, cwd, workspace: workspaceAround(cwd, payload.workspaceRoots) };
    // A subagent may work in a worktree, and the trust is that of the project which the worktree comes from.
    const origins = payload.subagent ? existing(payload.workspaceRoots).map(native) : [];
    const guard = openGuard("hook", { ...place, paths }, origins);
    const answer = await dispatch({
      ...place,
      event,
      payload,
      guard,
      warn,
      behind: flag === "--behind" && behind ? resolve(behind) : undefined,
    });
    const carried = new UnseenBlocks(paths.guard).carry(event, payload, answer);
    reply = carried.reply;
    if (carried.forUser) {
      const { tellOfBlock } = await import("../../app/notify/tell-of-block.ts");
      await tellOfBlock({ ...place, paths }, payload.conversation, carried.forUser).catch((error) =>
        warn(`The user was not notified. ${messageOf(error)}`),
      );
    }
  } catch (error) {
    const { rule, reason } = cannotJudge(error);
    warn(reason);
    const blocks = event === "PreToolUse" || !event;
    reply = blocks
      ? { cancel: true, errorMessage: `Blocked by the crew guard (${rule}). ${reason}` }
      : { cancel: false };
  }
  const line = `${JSON.stringify(reply)}\n`;
  // Setting up process.stdout takes longer than judging a command.
  if (line.length < SHORT_REPLY_CHARS) writeSync(1, line);
  else process.stdout.write(line);
}

const warn = (problem: string) => console.error(`crew: ${printable(problem)}`);

const existing = (roots: readonly string[]) => roots.map(portable).filter(exists).map(real);

/** The extension's roots can be stale or absent, so one counts only if the hook was started inside it. */
function workspaceAround(cwd: string, roots: readonly string[]): string {
  const here = portable(cwd);
  return native(existing(roots).find((root) => isWithin(here, root)) ?? repositoryOf(here) ?? here);
}

function readInput(): string {
  const chunks: Buffer[] = [];
  const deadline = Date.now() + INPUT_PATIENCE_MS;
  for (let total = 0; total <= MAX_INPUT_BYTES; ) {
    const chunk = Buffer.allocUnsafe(1 << 16);
    let length: number;
    try {
      length = readSync(0, chunk);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "EAGAIN" && Date.now() < deadline) continue;
      if (code !== "EOF") throw error;
      length = 0;
    }
    if (length === 0) return Buffer.concat(chunks).toString();
    chunks.push(chunk.subarray(0, length));
    total += length;
  }
  throw new Unreadable(`the hook's input is larger than ${MAX_INPUT_BYTES} bytes`);
}
