import { join } from "node:path";

export type DefinitionSource = "bundled" | "global" | "project";
export type Maker = "cline" | "claude" | "copilot" | "opencode" | "codex" | "pi" | "agents";

/** A folder that may hold `agents/` and `skills/`. A project's lies directly in the project's root. */
export interface Root {
  path: string;
  source: DefinitionSource;
  /** Absent: it is one of ours. */
  maker?: Maker;
}

const IN_PROJECT: [Maker, string][] = [
  ["pi", ".pi"],
  ["codex", ".codex"],
  ["opencode", ".opencode"],
  ["copilot", ".github"],
  ["cline", ".clinerules"],
  ["agents", ".agents"],
  ["claude", ".claude"],
];

export function projectRoots(project: string): Root[] {
  return [
    ...IN_PROJECT.map(([maker, folder]): Root => ({ path: join(project, folder), source: "project", maker })),
    { path: join(project, ".cline"), source: "project" },
  ];
}

export function userRoots(home: string, homes: Record<"cline" | "claude" | "codex" | "opencode", string>): Root[] {
  const folders: [Maker, string][] = [
    ["pi", join(home, ".pi", "agent")],
    ["codex", homes.codex],
    ["opencode", join(home, ".opencode")],
    ["opencode", homes.opencode],
    ["copilot", join(home, ".copilot")],
    ["agents", join(home, ".agents")],
    ["claude", homes.claude],
    ["cline", homes.cline],
  ];
  return folders.map(([maker, path]) => ({ path, source: "global", maker }));
}

/** Lowest first: the bundled ones, other tools' folders, then ours. A workspace that is the home is read once. */
export function inPrecedence(roots: readonly Root[]): Root[] {
  const rank = ({ source, maker }: Root) => (source === "bundled" ? 0 : maker ? 1 : 2);
  const isRepeat = (root: Root, index: number) => roots.findIndex(({ path }) => path === root.path) < index;
  return roots.filter((root, index) => !root.maker || !isRepeat(root, index)).sort((a, b) => rank(a) - rank(b));
}
