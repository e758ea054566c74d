import { outletOf } from "../publications.ts";
import type { Rule } from "./rule.ts";

export const PUBLISH: Rule = {
  id: "publish",
  verdict: "ask",
  reason:
    "It reaches other people, through a shared branch, a registry or production, and nobody is watching this run.",
  safer:
    "Finish the rest, and give the user this command in your report. To share commits, use `git push origin HEAD:refs/heads/<branch>` with a branch of your own.",
  run: (action, at) => at.isDetached && outletOf(action, at.isShared)?.reachesOthers === true,
  stops: ["git push origin main", "npm publish", "docker push registry.example.com/app:2", "vercel --prod"],
  passes: ["git push origin HEAD:mine", "npm publish --dry-run", "vercel deploy", "npm run deploy:staging"],
};
