import { ModelWindows } from "../cline/files/model-window.ts";
import type { Paths } from "../cline/files/paths.ts";
import { readManifest } from "../cline/files/user-files.ts";
import { overflowIn } from "../cline/provider/overflow.ts";

/** Remembers the window that the parent's provider names in an error, so that its next request is folded to fit. */
export async function learnWindow(paths: Paths, conversation: string, error: string): Promise<void> {
  const window = overflowIn(error)?.window;
  const { provider: providerId, model: modelId } = readManifest(paths, conversation) ?? {};
  if (window && providerId && modelId)
    await new ModelWindows(paths.providers, paths.learnedWindows).learn({ providerId, modelId }, window);
}
