import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { describeAccess } from "../catalog/access.ts";
import type { Preset } from "../catalog/definitions.ts";
import { ranked } from "../catalog/ranking.ts";
import { directoryOf, readResource, resourcesOf } from "../catalog/skill-files.ts";
import { portable } from "../guard/paths.ts";
import { isSecret } from "../guard/secrets.ts";
import { clip, oneLine } from "../text/clip.ts";
import { counted } from "../text/figures.ts";
import { fitting, jsonLength, pageOf, RESULT_ROOM } from "../text/paging.ts";
import { describeInputs } from "../workflow/definition/inputs.ts";
import type { Handlers } from "./context.ts";
import { listed, pageOfList } from "./listing.ts";

export const catalogTools: Handlers<
  "list_agent_presets" | "list_skills" | "get_skill" | "save_handoff" | "read_handoff"
> = {
  list_agent_presets({ query }, { project, workflowCatalog, child }) {
    const matches = child ? [] : ranked(workflowCatalog.store.list().entries, query ?? "");
    const workflows = fitting(
      matches.map((it) => `${it.name}: ${oneLine(it.description, 120)}${describeInputs(it)}`),
      1200,
    );
    const toolsOf = ({ access }: Preset) => ({
      tools: clip(describeAccess(access).replace(/^every tool/, "all"), 300),
    });
    const presets = listed(
      "presets",
      project.catalog.presets.list(),
      query,
      toolsOf,
      RESULT_ROOM - jsonLength(workflows),
    );
    return { ...presets, ...(workflows.length > 0 && { workflows }) };
  },

  list_skills({ query }, { project, child }) {
    return listed("skills", project.catalog.skills.list(child?.spec.access.skills), query);
  },

  get_skill({ name, file, offset }, { project, child }) {
    const { entry, skipped } = project.catalog.skills.find(name, child?.spec.access.skills);
    const directory = directoryOf(entry);
    const withPage = (text: string, rest: object) => ({
      name: entry.name,
      ...pageOf(text, offset, RESULT_ROOM - jsonLength([entry.name, rest])),
      ...rest,
    });
    if (file === ".") return withPage(resourcesOf(entry).join("\n"), { directory });
    const { path, text } = file ? readResource(entry, file) : { path: realpathSync(entry.path), text: entry.body };
    // This tool does not pass the guard, so a link must not make it a way to a secret.
    if (isSecret(portable(path), homedir())) throw new Error(`${path} may hold a secret, and is not served.`);
    if (file) return withPage(text, { directory, file });

    const files = offset ? [] : resourcesOf(entry);
    const shown = fitting(files, 1500);
    const more = shown.length < files.length ? [`It has ${files.length} files. The file "." lists them all.`] : [];
    const notes = [...(skipped.length > 0 ? [clip(skipped.join(" "), 400)] : []), ...more];
    return withPage(text, { directory, ...(shown.length > 0 && { files: shown }), ...(notes.length > 0 && { notes }) });
  },

  save_handoff({ path, content }, { project, caller }) {
    return { status: "saved", path, bytes: project.handoffs(caller.conversation).save(path, content) };
  },

  read_handoff({ path, offset }, { project, caller }) {
    const store = project.handoffs(caller.conversation);
    if (path) return { path, ...pageOf(store.read(path), offset, RESULT_ROOM - jsonLength(path)) };
    const files = store.list().map(({ savedAt: _, ...file }) => file);
    return { text: `${counted(files.length, "handoff")}.`, ...pageOfList("handoffs", files, offset) };
  },
};
