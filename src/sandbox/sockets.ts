import { readFileSync, statSync } from "node:fs";
import { real } from "../guard/paths.ts";
import { attempt } from "../system/attempt.ts";
import type { Environment } from "../system/environment.ts";

/** A container is often given these, and its own table of sockets does not list them. */
const PASSED_IN = ["/run/docker.sock", "/run/podman/podman.sock"];
/** Looking up a name or a user, logging, and the way out of a sandbox that has a list of hosts. */
const HARMLESS = /^\/(run\/(nscd|systemd\/(resolve|userdb|journal))\/|var\/lib\/sss\/|tmp\/crew-proxy-)/;

/** Whether a program outside the sandbox listens on this TCP port. */
export function isServed(port: number): boolean {
  const listening = new RegExp(`:${port.toString(16).toUpperCase().padStart(4, "0")} 0+:0000 0A`);
  return ["tcp", "tcp6"].some((table) =>
    listening.test(attempt(() => readFileSync(`/proc/net/${table}`, "utf8")) ?? ""),
  );
}

/** The Unix sockets of the programs that run now. Docker, tmux or an editor would do for a command what it may not. */
export function serviceSockets(env: Environment): string[] {
  const table = attempt(() => readFileSync("/proc/net/unix", "utf8")) ?? "";
  const listed = [...table.matchAll(/^(?:\S+ +){7}(\/.*)$/gm)].map(([, path = ""]) => path);
  const sockets = [...new Set([...listed, ...PASSED_IN, env.SSH_AUTH_SOCK ?? ""])];
  return sockets
    .filter((path) => attempt(() => statSync(path).isSocket()))
    .map(real)
    .filter((path) => !HARMLESS.test(path));
}
