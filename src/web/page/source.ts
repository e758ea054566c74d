import { createContext } from "preact";
import type { PageAction } from "../../app/board/shapes.ts";

/** Where the page's data comes from: the server, or the report's own file. */
export interface PageData {
  /** Nothing where the server has no news. */
  get<T>(path: string, query?: Record<string, string>): Promise<T | undefined>;
  /** Absent in a report. */
  act?(runId: string, action: PageAction): Promise<string>;
}

export const PageDataContext = createContext<PageData>({ get: async () => undefined });

export function openPageData(): PageData {
  return document.getElementById("board") ? { get: async (path) => embedded(path) } : served();
}

function embedded<T>(path: string): T {
  const part = document.getElementById(encodeURIComponent(path));
  if (!part) throw new Error("This is not in the report.");
  return JSON.parse(part.textContent);
}

function served(): PageData {
  takeToken();
  // A new link to the same port does not load the page again.
  addEventListener("hashchange", takeToken);

  async function request(path: string, init?: RequestInit) {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(`/api/${path}`, { ...init, headers }).catch(() => {
      throw new Error("crew ui is not answering. Start it again, and open the link that it prints.");
    });
    const value = response.status === 204 ? undefined : await response.json();
    if (!response.ok) throw new Error(value.error);
    return value;
  }

  return {
    get: (path, query) => request(`${path}?${new URLSearchParams(query)}`),
    act: (runId, action) => request(`runs/${runId}`, { method: "POST", body: JSON.stringify(action) }),
  };
}

let token = "";

/** Out of the address bar and into the tab's storage. A cookie would be sent to every other port of this machine. */
function takeToken(): void {
  token = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  try {
    if (token) sessionStorage.setItem("token", token);
    else token = sessionStorage.getItem("token") ?? "";
  } catch {
    // Where storage is blocked, a reload needs the link again.
  }
}
