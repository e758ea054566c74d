import type { ToolRequest } from "../../guard/action.ts";

const PATCH_HEADER = /^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/;

/** What the input of `apply_patch` does to each file. */
export function patchRequests(patch: string): ToolRequest[] {
  const files: { verb: string; path: string; added: string[]; removed: string[] }[] = [];
  for (const line of patch.split(/\r?\n/)) {
    const [, verb, path] = PATCH_HEADER.exec(line) ?? [];
    if (verb && path) files.push({ verb, path: path.trim(), added: [], removed: [] });
    else if (/^[+-]/.test(line)) files.at(-1)?.[line.startsWith("+") ? "added" : "removed"].push(line.slice(1));
  }
  return files.flatMap(({ verb, path, added, removed }, index): ToolRequest[] => {
    if (verb === "Delete File") return [{ kind: "delete", path }];
    if (files[index + 1]?.verb === "Move to")
      return [
        { kind: "delete", path, isMoved: true },
        { kind: "read", path },
      ];
    const how = verb === "Update File" ? "edit" : "replace";
    return [{ kind: "write", path, how, content: added.join("\n"), replaces: removed.join("\n") }];
  });
}
