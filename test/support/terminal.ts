import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import xterm from "@xterm/headless";
import { expect } from "vitest";
import { COMPILE_CACHE } from "./host.ts";

/** Runs a Node program on a real pseudo-terminal, and reads its screen as a person would see it. */
export function openTerminal(world, args, { env = {}, cols = 120, rows = 50 } = {}) {
  const command = [process.execPath, ...args].map((word) => `'${word}'`).join(" ");
  const child = spawn("script", ["-qefc", `stty cols ${cols} rows ${rows}; exec ${command}`, "/dev/null"], {
    cwd: world.workspace,
    env: { ...world.env, NODE_COMPILE_CACHE: COMPILE_CACHE, TERM: "xterm-256color", SHELL: "/bin/sh", ...env },
  });
  const display = new xterm.Terminal({ cols, rows, allowProposedApi: true });
  const exited = once(child, "close").then(([code]) => code);
  let raw = "";
  child.stdout.setEncoding("utf8").on("data", (data) => {
    raw += data;
    display.write(data);
  });
  child.stdin.on("error", () => {});
  // Programs ask the terminal about itself.
  display.onData((answer) => child.stdin.write(answer));

  function screen() {
    const { active } = display.buffer;
    return Array.from({ length: active.length }, (_, row) =>
      active
        .getLine(row)
        .translateToString()
        .replace(/[\s█▄▀]+$/, ""),
    ).join("\n");
  }
  const shows = (pattern) => expect.poll(screen, { timeout: 45_000 }).toMatch(pattern);
  const press = (keys) => child.stdin.write(keys);
  return {
    screen,
    shows,
    press,
    exited,
    raw: () => raw,
    async enter(line) {
      press(line);
      await shows(line);
      // Keys that come in one burst count as pasted text.
      await sleep(300);
      press("\r");
    },
  };
}
