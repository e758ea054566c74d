import { type ChildProcess, spawn } from "node:child_process";

/** In the environment of every command that a local child runs. Its value is unique to the hosting worker. */
export const CHILD_MARK = "CLINE_CREW_CHILD_OF";

const KILL_MARKED_ON_HANG_UP = `read -r _ || grep -lzxF "$1" /proc/[0-9]*/environ | cut -d/ -f3 | xargs -r kill -9`;

/**
 * Cline starts commands in process groups of their own, so they outlive a killed host. While children may be running
 * commands, a shell waits on a pipe from this worker, and kills them if it closes without a word. Linux only.
 */
export class OrphanWatch {
  readonly #mark: string;
  #shell?: ChildProcess;
  #holds = 0;

  constructor(mark: string) {
    this.#mark = mark;
  }

  /** Watches until the returned function is called. */
  hold(): () => void {
    if (this.#holds++ === 0 && process.platform === "linux") {
      const args = ["-c", KILL_MARKED_ON_HANG_UP, "crew-orphan-watch", `${CHILD_MARK}=${this.#mark}`];
      this.#shell = spawn("/bin/sh", args, {
        detached: true,
        stdio: ["pipe", "ignore", "ignore"],
        env: { PATH: "/usr/bin:/bin" },
      });
      // Without the shell the children work all the same.
      this.#shell.on("error", () => {}).stdin?.on("error", () => {});
    }
    return () => {
      if (--this.#holds === 0) this.#shell?.stdin?.end("\n");
    };
  }
}
