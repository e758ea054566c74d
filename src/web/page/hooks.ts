import { useContext, useEffect, useRef, useState } from "preact/hooks";
import type { Board } from "../../app/board/shapes.ts";
import { messageOf } from "../../system/errors.ts";
import { PageDataContext } from "./source.ts";

const POLL_MS = 750;

export interface Loaded<T> {
  value?: T;
  error?: string;
}

/** Follows one conversation, or the latest. After an error the last board stays. */
export function useBoard(conversation = ""): Loaded<Board> {
  const source = useContext(PageDataContext);
  const [state, setState] = useState<Loaded<Board>>({});
  useEffect(() => {
    let isWanted = true;
    let revision = "";
    async function poll() {
      try {
        const value = await source.get<Board>("board", { conversation, revision });
        revision = value?.revision ?? revision;
        if (value && isWanted) setState({ value });
      } catch (fault) {
        revision = "";
        const error = messageOf(fault);
        if (isWanted) setState((last) => (last.error === error ? last : { ...last, error }));
      }
      if (source.act) setTimeout(() => isWanted && poll(), POLL_MS);
    }
    poll();
    return () => {
      isWanted = false;
    };
  }, [source, conversation]);
  return state;
}

/** Loads again when `stamp` changes. Loads never overlap, and each is handed the value before it. */
export function useLoaded<T>(load: (last?: T) => Promise<T | undefined>, stamp: unknown): Loaded<T> {
  const [state, setState] = useState<Loaded<T>>({});
  const latest = useRef<Promise<T | undefined>>(Promise.resolve(undefined));
  useEffect(() => {
    let isWanted = true;
    latest.current = latest.current.then(async (last) => {
      try {
        if (!isWanted) return last;
        const value = await load(last);
        setState({ value });
        return value;
      } catch (error) {
        setState({ value: last, error: messageOf(error) });
        return last;
      }
    });
    return () => {
      isWanted = false;
    };
  }, [stamp]);
  return state;
}

export function useResource<T>(path: string, stamp: unknown): Loaded<T> {
  const source = useContext(PageDataContext);
  return useLoaded(() => source.get<T>(path), stamp);
}

/** The time, which moves on from `since` only while something runs. */
export function useClock(since: number, isTicking: boolean): number {
  const [clock, setClock] = useState({ since, passed: 0 });
  useEffect(() => {
    if (!isTicking) return;
    const start = Date.now();
    const timer = setInterval(() => document.hidden || setClock({ since, passed: Date.now() - start }), 1000);
    return () => clearInterval(timer);
  }, [since, isTicking]);
  return since + (clock.since === since ? clock.passed : 0);
}

/** Counts up while it is on and the page is in view. */
export function useTicks(everyMs: number, isOn: boolean): number {
  const [ticks, setTicks] = useState(0);
  useEffect(() => {
    if (!isOn) return;
    const timer = setInterval(() => document.hidden || setTicks((count) => count + 1), everyMs);
    return () => clearInterval(timer);
  }, [everyMs, isOn]);
  return ticks;
}

/** Single keys that work wherever nothing is being typed. Each presses the element that declares it. */
export function useShortcuts(): void {
  useEffect(() => {
    function press(event: KeyboardEvent) {
      const isTyping = (event.target as Element).matches("input, textarea, select");
      if (event.key === "Escape") return document.getElementById("runs")?.focus();
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      const target = document.querySelector<HTMLElement>(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
      if (!target) return;
      event.preventDefault();
      target.focus();
      target.click();
    }
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
}
