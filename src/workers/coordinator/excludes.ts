import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { attempt } from "../../system/attempt.ts";
import type { Environment } from "../../system/environment.ts";
import { Checkout } from "../../worktree/checkout.ts";
import { decodeName } from "../../worktree/names.ts";

/** The rules by which git ignores files here and which are in no .gitignore, as the text of one file. */
export async function excludesOf(repo: string, home: string, env: Environment): Promise<string> {
  const { store, commonDir } = await Checkout.around(repo, env);
  const chosen = decodeName(await store.line(["config", "--path", "--get", "core.excludesFile"], { mayDecline: true }));
  const usual = join(env.XDG_CONFIG_HOME || join(home, ".config"), "git", "ignore");
  // Of two rules the later wins.
  const files = [resolve(repo, chosen || usual), join(commonDir, "info", "exclude")];
  return files.map((file) => attempt(() => readFileSync(file, "utf8").replace(/^\uFEFF/, "")) ?? "").join("\n");
}
