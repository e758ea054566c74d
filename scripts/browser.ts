import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Browser } from "playwright-core";
import { CREW, startNode } from "./processes.ts";

export const NO_BROWSER = "there is no chromium on PATH. On Debian: apt-get install chromium";

export function findChromium(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return ["chromium", "chromium-browser"]
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((path) => existsSync(path));
}

export async function launchChromium(): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error(`The page cannot be opened: ${NO_BROWSER}`);
  const { chromium } = await import("playwright-core");
  return chromium.launch({
    executablePath,
    // The page needs no name looked up, and Chromium would look up its maker's.
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    ignoreDefaultArgs: ["--hide-scrollbars"],
  });
}

/** Starts `crew ui`, and resolves once it has printed its link. */
export async function startUi(cwd: string, env: NodeJS.ProcessEnv, ...flags: string[]) {
  const { child, done } = startNode([CREW, "ui", ...flags], cwd, env);
  const link = await new Promise<string>((resolve, reject) => {
    child.stdout?.once("data", (text: string) => resolve(text.trim()));
    done.then(({ output }) => reject(new Error(output)));
  });
  return {
    link,
    pid: child.pid,
    stop() {
      child.kill("SIGINT");
      return done;
    },
  };
}
