import { hasExtensionRun } from "../cline/files/auto-approval.ts";
import { resolvePaths } from "../cline/files/paths.ts";
import { messageOf } from "../system/errors.ts";
import { type Advice, adviceFor, findPluginNode } from "../vscode/advice.ts";
import { type EditorSearch, type Extension, findExtensions } from "../vscode/editors.ts";
import { type Inspection, inspect } from "../vscode/inspect.ts";
import type { Finding } from "./check.ts";

const WITHOUT_PLUGINS = "crew mcp install brings the crew without plugins, and crew hooks install the guard.";

/** Whether each editor's Cline extension can load plugins. It changes nothing, and runs nothing of the extension. */
export async function editorFindings(search: EditorSearch): Promise<Finding[]> {
  const { editors, extensions, problems } = findExtensions(search);
  const findings = problems.map(({ editor, error }) => unreadable(editor.name, error));
  const withLoader: Extension[] = [];
  for (const extension of extensions.filter(({ isObsolete }) => !isObsolete)) {
    try {
      const inspection = inspect(extension);
      if (inspection.state !== "no-loader") withLoader.push(extension);
      findings.push(findingOf(extension.title, inspection, search));
    } catch (error) {
      findings.push(unreadable(extension.title, error));
    }
  }
  if (findings.length === 0) {
    const names = editors.map(({ name }) => name).join(", ");
    const summary = names ? `The Cline extension is not installed in ${names}.` : "No editor was found.";
    if (search.extensionsDir || !hasExtensionRun(resolvePaths(search.env)))
      return [{ level: "info", subject: "Editors", summary }];
    return [
      {
        level: "warning",
        subject: "Editors",
        summary: "The Cline extension has run on this machine, but was not found, so it was not checked.",
        cause: summary,
        fix: "Unless you have uninstalled it, pass your editor's extensions folder as --extensions-dir.",
      },
    ];
  }
  if (withLoader.length === 0) return findings;
  return [...findings, ...adviceFor(withLoader, await findPluginNode(search.env), search).map(findingOfAdvice)];
}

function findingOf(subject: string, inspection: Inspection, { extensionsDir }: EditorSearch): Finding {
  const repair = `crew vscode repair${extensionsDir ? " with the same --extensions-dir" : ""}`;
  const cannot = { level: "warning", subject, summary: "It cannot load plugins." } as const;
  switch (inspection.state) {
    case "fine":
      return { level: "ok", subject, summary: `It has a plugin runtime of its own, which ${repair} can test.` };
    case "repaired":
      return { level: "ok", subject, summary: `It is repaired, with the plugin runtime of SDK ${inspection.runtime}.` };
    case "repairable":
      return { ...cannot, cause: inspection.cause, fix: `Run ${repair}. Or: ${WITHOUT_PLUGINS}` };
    case "no-loader":
      return { ...cannot, cause: inspection.cause, fix: `Update the extension. Or: ${WITHOUT_PLUGINS}` };
    case "foreign":
      return {
        ...cannot,
        summary: "It may not load plugins, and has files that a repair will not touch.",
        cause: inspection.cause,
        fix: `Move them away or reinstall the extension, then run ${repair}. Or: ${WITHOUT_PLUGINS}`,
      };
  }
}

const findingOfAdvice = ({ subject, summary, cause, fix }: Advice): Finding =>
  cause ? { level: "warning", subject, summary, cause, fix } : { level: "info", subject, summary: `${summary} ${fix}` };

const unreadable = (subject: string, error: unknown): Finding => ({
  level: "warning",
  subject,
  summary: "Its files could not be read.",
  cause: messageOf(error),
  fix: "Check the path and its permissions.",
});
