import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { BoardReader } from "../app/board/board-reader.ts";
import type { RunControl } from "../app/run-control.ts";
import { messageOf } from "../system/errors.ts";
import { act, action } from "./actions.ts";
import { pageDocument, pageJson } from "./document.ts";

const LOOPBACK = "127.0.0.1";
/** Room for the longest message that a child takes, however JSON spells it. */
const MAX_BODY_BYTES = 2 << 20;

export interface PageServer {
  /** The token is in its fragment, which a browser sends nowhere. */
  link: string;
  /** Lets a merge that has begun finish. */
  close(): Promise<void>;
}

/** `port` 0 takes a free one. */
export async function servePage(runs: RunControl, port: number): Promise<PageServer> {
  const reader = await runs.boards();
  const token = randomBytes(24).toString("base64url");
  const server = createServer();
  const app = new Hono();
  const { head, tail, policy } = pageDocument("'self'");
  const working = new Set<Promise<void>>();
  try {
    await once(server.listen(port, LOOPBACK), "listening");
  } catch (error) {
    const isTaken = (error as NodeJS.ErrnoException).code === "EADDRINUSE";
    throw new Error(
      `Port ${port} ${isTaken ? "is in use" : `cannot be used (${messageOf(error)})`}. Give another --port.`,
    );
  }
  const bound = (server.address() as AddressInfo).port;
  const hosts = [LOOPBACK, "localhost"].map((name) => new URL(`http://${name}:${bound}`).host);

  app.use(async (c, next) => {
    c.header("Content-Security-Policy", `${policy}; frame-ancestors 'none'`);
    c.header("Cache-Control", "no-store");
    c.header("X-Content-Type-Options", "nosniff");
    c.header("Cross-Origin-Opener-Policy", "same-origin");
    c.header("Cross-Origin-Resource-Policy", "same-origin");
    const { host = "", origin } = c.req.header();
    // Another site can point its own name at loopback.
    if (!hosts.includes(host)) return refuse(c, 403, `This page answers only as ${hosts.join(" or ")}.`);
    // A browser names the origin of every POST, and of every request that another site could read.
    if ((origin !== undefined || c.req.method !== "GET") && origin !== `http://${host}`)
      return refuse(c, 403, "The request did not come from this page.");
    const work = next();
    working.add(work);
    await work.finally(() => working.delete(work));
  });
  app.use("/api/*", async (c, next) => {
    if (isSame(c.req.header("authorization") ?? "", `Bearer ${token}`)) return next();
    return refuse(c, 401, "Open the link that crew ui printed. Each start has a new one.");
  });
  app.get("/", (c) => c.html(head + tail));
  addApi(app, runs, reader);
  app.notFound((c) => refuse(c, 404, "There is nothing at this address."));
  app.onError((error, c) => refuse(c, c.req.method === "POST" ? 409 : 500, messageOf(error)));
  server.on("request", getRequestListener(app.fetch));

  return {
    link: `http://${hosts[0]}/#${token}`,
    async close() {
      server.close().closeAllConnections();
      await Promise.allSettled(working);
    },
  };
}

function addApi(app: Hono, runs: RunControl, reader: BoardReader): void {
  app.get("/api/board", (c) => {
    const { conversation, revision } = c.req.query();
    return revision === reader.revision() ? c.body(null, 204) : answer(c, reader.board(conversation));
  });
  app.get("/api/runs/:id", (c) => {
    const skip = c.req.query("skip") ?? "0";
    if (!/^\d{1,9}$/.test(skip)) return refuse(c, 400, "skip must be a whole number.");
    return answer(c, reader.detail(c.req.param("id"), Number(skip)));
  });
  app.get("/api/runs/:id/changes", async (c) => answer(c, await reader.changes(c.req.param("id"))));
  app.get("/api/handoffs/:conversation", (c) => answer(c, reader.handoffs(c.req.param("conversation"))));
  app.get("/api/handoffs/:conversation/:key", (c) => {
    const { conversation, key } = c.req.param();
    const handoff = reader.handoffs(conversation).find((it) => it.key === key);
    return handoff ? answer(c, reader.handoffText(conversation, handoff)) : refuse(c, 404, "That handoff is gone.");
  });
  const limit = bodyLimit({ maxSize: MAX_BODY_BYTES, onError: (c) => refuse(c, 413, "The message is too long.") });
  app.post("/api/runs/:id", limit, async (c) => {
    const asked = action.safeParse(await c.req.json().catch(() => undefined));
    if (!asked.success) return refuse(c, 400, "That is not an action.");
    return answer(c, await act(runs, c.req.param("id"), asked.data));
  });
}

function answer(c: Context, value: unknown): Response {
  return c.body(pageJson(value), 200, { "Content-Type": "application/json" });
}

function refuse(c: Context, status: 400 | 401 | 403 | 404 | 409 | 413 | 500, error: string): Response {
  return c.body(pageJson({ error }), status, { "Content-Type": "application/json" });
}

function isSame(given: string, wanted: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(wanted)];
  return a.length === b.length && timingSafeEqual(a, b);
}
