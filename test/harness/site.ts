type Socket = { reply(socket: Bun.ServerWebSocket<Socket>, text: string | Buffer): void };
type Handler = (request: Request, server: Bun.Server<Socket>) => Response | undefined | Promise<Response | undefined>;
type Where = { host?: string; path?: string };

/**
 * Serves test pages on loopback and keeps what they record. In a page, `record(value)` adds to `site.recorded`,
 * so that a test is judged by what the page saw and not by what the tool said. `stall(ms)` keeps the page busy.
 */
export class Site {
  recorded: unknown[] = [];
  requests: string[] = [];
  routes = new Map<string, Handler>();
  count = 0;
  server: Bun.Server<Socket>;
  origin: string;

  constructor() {
    this.server = Bun.serve<Socket>({
      hostname: "127.0.0.1",
      port: 0,
      idleTimeout: 0,
      fetch: (request, server) => this.answer(request, server),
      websocket: { message: (socket, text) => socket.data.reply(socket, text) },
    });
    this.origin = `http://127.0.0.1:${this.server.port}`;
  }

  async answer(request: Request, server: Bun.Server<Socket>) {
    const url = new URL(request.url);
    if (url.pathname === "/record.js")
      return new Response(RECORDER, { headers: { "content-type": "text/javascript" } });
    if (url.pathname === "/record") {
      this.recorded.push(JSON.parse(url.searchParams.get("value") ?? "null"));
      return new Response(null, { status: 204 });
    }
    this.requests.push(url.host.replace(/:\d+$/, "") + url.pathname);
    if (url.pathname === "/slow")
      return Bun.sleep(Number(url.searchParams.get("ms"))).then(
        () => new Response(url.searchParams.get("text") ?? "ok"),
      );
    return this.routes.get(url.pathname)?.(request, server) ?? new Response("Not found", { status: 404 });
  }

  /** Adds a route and returns its address. Any `host` ending in `.test` is another site on this server. */
  route(handler: Handler, { host = "127.0.0.1", path = `/p${++this.count}` }: Where = {}) {
    this.routes.set(path, handler);
    return `http://${host}:${this.server.port}${path}`;
  }

  /** Adds a page and returns its address. */
  page(
    body: string,
    { headers = {}, status = 200, ...where }: Where & { headers?: Record<string, string>; status?: number } = {},
  ) {
    const html = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><script src="/record.js"></script>${body}`;
    return this.route(
      () => new Response(html, { status, headers: { "content-type": "text/html", ...headers } }),
      where,
    );
  }

  /** What pages have recorded since the last time. */
  take() {
    return this.recorded.splice(0);
  }

  stop() {
    this.server.stop(true);
  }
}

// Synchronous, so that a record is here before the call that caused it returns.
const RECORDER = `{
  const Request = XMLHttpRequest, { open, send } = Request.prototype, { apply } = Reflect, { stringify } = JSON, encode = encodeURIComponent;
  window.record = (value) => {
    const request = new Request();
    apply(open, request, ["GET", "/record?value=" + encode(stringify(value ?? null)), false]);
    apply(send, request, []);
  };
  window.stall = (ms) => {
    const request = new Request();
    apply(open, request, ["GET", "/slow?ms=" + ms, false]);
    apply(send, request, []);
  };
}`;
