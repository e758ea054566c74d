import { nameKey, type Skill } from "../catalog/definitions.ts";
import type { Listing } from "../catalog/shelf.ts";
import { clip, oneLine } from "../text/clip.ts";
import { fitting, jsonLength, pageOf, RESULT_ROOM } from "../text/paging.ts";
import type { Handlers } from "./context.ts";
import { pageOfList } from "./listing.ts";

export const libraryTools: Handlers<
  "list_agent_presets" | "list_skills" | "get_skill" | "save_handoff" | "read_handoff"
> = {
  list_agent_presets({ query }, { site }) {
    return listed("presets", site.catalog.presets.list(), query, ({ access }) => ({
      tools: access.tools ? clip(access.tools.join(", "), 300) : "all",
    }));
  },

  list_skills({ query }, { site, child }) {
    return listed("skills", site.catalog.skills.list(child?.spec.access.skills), query);
  },

  get_skill({ name, offset }, { site, child }) {
    const { entry, skipped } = site.catalog.skills.find(name, child?.spec.access.skills);
    const notes = skipped.length > 0 ? [clip(skipped.join(" "), 400)] : undefined;
    return { name: entry.name, ...pageOf(entry.body, offset, RESULT_ROOM - 600), notes };
  },

  save_handoff({ path, content }, { site, caller }) {
    return { status: "saved", path, bytes: site.handoffs(caller.conversation).save(path, content) };
  },

  read_handoff({ path, offset }, { site, caller }) {
    const store = site.handoffs(caller.conversation);
    if (path) return { path, ...pageOf(store.read(path), offset, RESULT_ROOM - jsonLength(path)) };
    const files = store.list().map(({ savedAt: _, ...file }) => file);
    return { text: `${files.length} handoff(s).`, ...pageOfList("handoffs", files, offset) };
  },
};

function listed<T extends Skill>(key: string, listing: Listing<T>, query = "", details?: (entry: T) => object): object {
  const words = nameKey(query).split(/\s+/);
  const matches = (text: string) => words.every((word) => nameKey(text).includes(word));
  const rows = listing.entries
    .filter(({ name, description }) => matches(`${name} ${description}`))
    .map((entry) => ({
      name: entry.name,
      description: oneLine(entry.description, 200),
      source: entry.source,
      ...details?.(entry),
    }));
  const faults = listing.problems.filter(({ name }) => matches(name)).map(({ message }) => clip(message, 400));
  const skipped = fitting(faults, 2000);
  const shown = fitting(rows, RESULT_ROOM - jsonLength(skipped) - 200);
  const hidden = rows.length - shown.length + faults.length - skipped.length;
  return {
    text: `${rows.length} found, ${faults.length} skipped.${hidden > 0 ? ` ${hidden} not shown: narrow the query.` : ""}`,
    [key]: shown,
    ...(skipped.length > 0 && { skipped }),
  };
}
