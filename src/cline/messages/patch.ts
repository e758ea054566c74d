import { linesMarked, patchSections } from "../../formats/patch.ts";
import type { ToolRequest } from "../../guard/action.ts";

/** What the input of `apply_patch` does to each file. */
export function patchRequests(patch: string): ToolRequest[] {
  const files = patchSections(patch);
  return files.flatMap(({ verb, path, lines }, index): ToolRequest[] => {
    if (verb === "Delete File") return [{ kind: "delete", path }];
    if (files[index + 1]?.verb === "Move to")
      return [
        { kind: "delete", path, isMoved: true },
        { kind: "read", path },
      ];
    const how = verb === "Update File" ? "edit" : "replace";
    return [{ kind: "write", path, how, content: linesMarked("+", lines), replaces: linesMarked("-", lines) }];
  });
}
