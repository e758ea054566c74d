import { createWriteStream, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Board, ConversationView } from "../app/board/shapes.ts";
import type { ProjectOptions } from "../app/project.ts";
import type { RunReader } from "../app/reading/run-reader.ts";
import { redactWhole, secretsIn } from "../guard/redact.ts";
import { readSettingsFile } from "../settings/load.ts";
import { messageOf } from "../system/errors.ts";
import { readJsonFile } from "../system/json-file.ts";
import { readTextFile } from "../system/read-file.ts";
import { pageDocument, pageJson } from "./document.ts";

const MAX_PROVIDERS_BYTES = 16 << 20;

/** Writes the page with its data inside, and returns how many runs it holds and how many values it hides. */
export async function writeReport(
  runs: RunReader,
  name: string | undefined,
  file: string,
): Promise<{ runs: number; hidden: number }> {
  const { conversation, runId, workspace } = runs.subject(name);
  const reader = await runs.boards(workspace);
  const known = knownSecrets(runs.options);
  const { scene: whole, now, place } = reader.board(conversation);
  if (whole?.id !== conversation) throw new Error(`The conversation ${conversation} is no longer in the ledger.`);
  const scene = runId ? { ...narrowed(whole, runId), meters: reader.spending(runId) } : whole;
  const board: Board = {
    revision: "",
    now,
    place,
    conversations: [],
    approvals: [],
    questions: [],
    endings: [],
    scene,
  };
  const { head, tail } = pageDocument("'none'");
  let hidden = 0;
  const censor = (text: string) => {
    const redacted = redactWhole(text, known);
    hidden += redacted.hidden;
    return redacted.text;
  };
  // One element for each path, so that neither writing nor opening the file parses all of it at once.
  const part = (path: string, value: unknown) =>
    `<script type="application/json" id="${encodeURIComponent(path)}">${pageJson(value, censor)}</script>\n`;

  async function* parts() {
    yield head + part("board", board);
    if (scene.hasParent) yield part(`runs/${conversation}`, reader.detail(conversation));
    for (const { id } of scene.runs)
      yield part(`runs/${id}`, reader.detail(id)) + part(`runs/${id}/changes`, await reader.changes(id));
    const handoffs = reader.handoffs(conversation);
    yield part(`handoffs/${conversation}`, handoffs);
    for (const handoff of handoffs)
      yield part(`handoffs/${conversation}/${handoff.key}`, reader.handoffText(conversation, handoff));
    yield part("hidden", hidden) + tail;
  }

  // A report is streamed, and write-file-atomic takes only what is whole in memory.
  const draft = `${file}.${process.pid}.partial`;
  mkdirSync(dirname(file), { recursive: true });
  try {
    await pipeline(parts, createWriteStream(draft));
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
  return { runs: scene.runs.length, hidden };
}

function narrowed(scene: ConversationView, runId: string): ConversationView {
  const kept = new Set([runId]);
  // A parent is always older than its children.
  for (const { id, parentId } of scene.runs) if (parentId && kept.has(parentId)) kept.add(id);
  return {
    ...scene,
    hasParent: false,
    runs: scene.runs.filter(({ id }) => kept.has(id)),
    waits: scene.waits.filter(({ waiter }) => kept.has(waiter)),
    flows: scene.flows.filter((flow) => kept.has(flow.runId)),
  };
}

/** Throws where the providers cannot be read, because their keys would then pass unnoticed. */
function knownSecrets({ paths, env }: ProjectOptions): string[] {
  let providers: unknown;
  try {
    providers = JSON.parse(readTextFile(paths.providers, MAX_PROVIDERS_BYTES).trim() || "{}");
  } catch (error) {
    // JSON's own error quotes the text, which may be a key.
    const cause = error instanceof SyntaxError ? "it is not valid JSON" : messageOf(error);
    if (existsSync(paths.providers))
      throw new Error(`The keys in ${paths.providers} cannot be redacted, so nothing was written: ${cause}.`);
  }
  return secretsIn([providers, readJsonFile(paths.secrets), env, remoteIn(join(paths.settings, "crew.yaml"))]);
}

function remoteIn(settingsFile: string): unknown {
  try {
    return readSettingsFile(settingsFile).remote;
  } catch {
    // The report names the fault.
    return undefined;
  }
}
