const LOCAL_HOST =
  /^(?:127\.|10\.|192\.168\.|172\.(?:1[6-9]|2\d|3[01])\.)[\d.]+$|^\[::1\]$|^[^.:]+$|\.(?:local|internal|lan)$/;

/** What one server has lately done for any of this thread's sessions. */
export interface ServerActivity {
  lastContentAt: number;
}

const servers = new Map<string, ServerActivity>();

/** Nothing for a hosted provider, which works on requests side by side. A local server may take them in turn. */
export function localServerAt(input: Parameters<typeof fetch>[0]): ServerActivity | undefined {
  const url = URL.parse(input instanceof Request ? input.url : String(input));
  if (!url || !LOCAL_HOST.test(url.hostname)) return undefined;
  const server = servers.get(url.host) ?? { lastContentAt: Number.NEGATIVE_INFINITY };
  servers.set(url.host, server);
  return server;
}
