import { stripVTControlCharacters } from "node:util";
import { isInForeground } from "../system/process-state.ts";

/** A shell gives no sign when it brings a running job to the foreground. */
const FOREGROUND_CHECK_MS = 1000;
/** Raw mode turns these keys into plain characters, so their signals are sent here. */
const SIGNALS: Record<string, NodeJS.Signals> = { "\x03": "SIGINT", "\x1a": "SIGTSTP", "\x1c": "SIGQUIT" };
const ESCAPE = "\x1b";
const ERASE_LINE = "\x15";

const bindings = new Set<{ key: string; action(): void }>();
/** While a line is being typed, it gets every key. */
let typeInLine: ((input: string) => void) | undefined;
let isReading = false;
let foregroundCheck: NodeJS.Timeout | undefined;

/** Whether there is a terminal to take keys from, and to show what they do. */
export function canReadKeys(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/**
 * Calls `action` whenever the letter `key` is pressed, in either case, until the result is called. The terminal is in
 * raw mode while any key is bound, and Ctrl-C and Ctrl-Z work as usual. Without a terminal nothing happens.
 */
export function bindKey(key: string, action: () => void): () => void {
  const binding = { key, action };
  bindings.add(binding);
  update();
  return () => {
    bindings.delete(binding);
    update();
  };
}

/** Reads a line, which the caller draws from `show`. Resolves to nothing on Escape, or when `signal` aborts. */
export function readLine(show: (typed: string) => void, signal: AbortSignal): Promise<string | undefined> {
  return new Promise((resolve) => {
    let typed: string[] = [];
    const cancel = () => end(undefined);
    function end(line: string | undefined): void {
      signal.removeEventListener("abort", cancel);
      typeInLine = undefined;
      update();
      resolve(line);
    }
    signal.addEventListener("abort", cancel);
    typeInLine = (input) => {
      if (input === ESCAPE) return cancel();
      for (const key of stripVTControlCharacters(input)) {
        if (key === "\r" || key === "\n") return end(typed.join(""));
        if (key === "\x7f" || key === "\b") typed.pop();
        else if (key === ERASE_LINE) typed = [];
        else if (key >= " ") typed.push(key);
      }
      show(typed.join(""));
    };
    update();
    show("");
  });
}

/** Gives the terminal its usual mode back, until the result is called. */
export function pauseKeys(): () => void {
  setReading(false);
  return update;
}

function onInput(input: string): void {
  const signal = [...input].map((key) => SIGNALS[key]).find(Boolean);
  if (signal) raise(signal);
  else if (typeInLine) typeInLine(input);
  // Several letters at once are pasted text or an arrow key, and match no binding.
  else for (const { key, action } of [...bindings]) if (key === input.trim().toLowerCase()) action();
}

/** Signals the whole job, as the terminal would. The shell gets its terminal back as it left it. */
function raise(signal: NodeJS.Signals): void {
  if (process.platform === "win32") return void process.emit(signal);
  setReading(false);
  process.kill(0, signal);
}

function update(): void {
  const isWanted = canReadKeys() && (bindings.size > 0 || typeInLine !== undefined);
  setReading(isWanted && (isReading || isInForeground()));
  if (isWanted === (foregroundCheck !== undefined)) return;
  clearInterval(foregroundCheck);
  foregroundCheck = isWanted ? setInterval(update, FOREGROUND_CHECK_MS).unref() : undefined;
  process[isWanted ? "on" : "off"]("SIGCONT", onContinue);
}

/** While the job was stopped, the shell may have reset the terminal, or put the job in the background. */
function onContinue(): void {
  if (isInForeground()) setReading(false);
  else stopListening();
  update();
}

function setReading(on: boolean): void {
  if (on === isReading) return;
  const { stdin } = process;
  // A terminal that has been closed fails every call, and SIGHUP deals with that.
  if (stdin.listenerCount("error") === 0) stdin.on("error", () => {});
  // Node skips a change to the mode that it believes the terminal to be in.
  if (stdin.isRaw) stdin.setRawMode(false);
  if (on) stdin.setRawMode(true).setEncoding("utf8").on("data", onInput).resume();
  else stopListening();
  isReading = on;
}

function stopListening(): void {
  process.stdin.off("data", onInput).pause();
  isReading = false;
}
