import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { within } from "../system/deadline.ts";
import type { Environment } from "../system/environment.ts";
import { messageOf } from "../system/errors.ts";
import { Git } from "../system/git.ts";
import { clip, printable } from "../text/clip.ts";

const LOOK_MS = 15_000;
const TRANSFER_MS = 15 * 60_000;
/** The user's settings must not make a transfer do anything more. */
const PUSH = [
  "push",
  "--quiet",
  "--force",
  "--no-verify",
  "--no-follow-tags",
  "--no-signed",
  "--recurse-submodules=no",
];
const FETCH = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
/** Keeps a command line short. */
const REFS_AT_ONCE = 200;

/** A URL can hold a password or a token. */
export const withoutPassword = (text: string) =>
  text.replace(/(?<=\bhttps?:\/\/)[^/\s@]+@|(?<=:\/\/[^/\s@:]*):[^/\s@]*(?=@)/g, "");

/** The repository through which code and transcripts travel, as one local repository reaches it. */
export class GitRemote {
  readonly git: Git;
  readonly #url: string;

  constructor(url: string, git: Git) {
    this.#url = url;
    this.git = git;
  }

  /** For work that needs no objects. Git pushes only from inside a repository. */
  static async fromNowhere<T>(url: string, env: Environment, work: (remote: GitRemote) => Promise<T>): Promise<T> {
    const folder = await mkdtemp(join(tmpdir(), "crew-remote-"));
    try {
      const git = Git.in(folder, env);
      await git.run(["init", "--quiet", "--bare", "--template="]);
      return await work(new GitRemote(url, git.with({ GIT_DIR: folder })));
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  using(git: Git): GitRemote {
    return new GitRemote(this.#url, git);
  }

  /** Throws unless it would take a push. It changes nothing. */
  async check(): Promise<void> {
    await this.#run([...PUSH, "--dry-run"], [":refs/crew/check"], LOOK_MS);
  }

  /** Each refspec is `COMMIT:REF`, or `:REF` to remove one. */
  async push(refspecs: readonly string[], ms = TRANSFER_MS): Promise<void> {
    for (let at = 0; at < refspecs.length; at += REFS_AT_ONCE)
      await this.#run(PUSH, refspecs.slice(at, at + REFS_AT_ONCE), ms);
  }

  /** Makes no ref. `known` is a commit that both sides have, so that nothing under it is sent. */
  async fetch(ref: string, known?: string): Promise<void> {
    await this.#run([...FETCH, "--no-auto-gc", ...(known ? [`--negotiation-tip=${known}`] : [])], [ref], TRANSFER_MS);
  }

  async fetchInto(ref: string, localRef: string): Promise<void> {
    await this.#run(FETCH, [`+${ref}:${localRef}`], TRANSFER_MS);
  }

  /** The refs that fit the pattern, with their commits. */
  async list(pattern: string): Promise<{ ref: string; commit: string }[]> {
    const lines = await this.#run(["ls-remote"], [pattern], LOOK_MS);
    return [...lines.matchAll(/^(\w+)\t(.+)$/gm)].map(([, commit = "", ref = ""]) => ({ ref, commit }));
  }

  async removeUnder(refs: string): Promise<void> {
    await this.push((await this.list(`${refs}/*`)).map(({ ref }) => `:${ref}`));
  }

  async #run(command: string[], refs: readonly string[], ms: number): Promise<string> {
    try {
      // A helper of git's, such as ssh, can outlive it and keep its output open.
      return await within(
        ms,
        this.git.run([...command, "--", this.#url, ...refs], { timeout: Math.max(1, Math.ceil(ms)) }),
      );
    } catch (error) {
      const cause = clip(messageOf(error).replace(/^git \S+ failed in .*?: /, ""), 600);
      throw new Error(printable(withoutPassword(`The git remote ${this.#url} cannot be used: ${cause}`)));
    }
  }
}
