import { getProxyForUrl } from "proxy-from-env";
import type { Dispatcher } from "undici";

/** The address of the proxy that a request goes through, or "". */
export const proxyFor: (url: string) => string = getProxyForUrl;

/** A `fetch` that obeys HTTPS_PROXY, HTTP_PROXY and NO_PROXY, and gives up on a server that falls silent. */
export async function proxiedFetch(stallMs: number): Promise<typeof fetch> {
  const undici = await import("undici");
  const pool = (origin: string | URL, options: object): Dispatcher =>
    new undici.Pool(origin, { ...options, headersTimeout: stallMs, bodyTimeout: stallMs });
  // Given a socket's own error, undici would call a proxy that hangs up again and again, for ever.
  const tunnel = (proxy: URL, options: object): Dispatcher => {
    const client = pool(proxy, options);
    const connect = client.connect.bind(client);
    const fail = (cause: unknown): Promise<never> => Promise.reject(new Error("no tunnel", { cause }));
    return Object.assign(client, { connect: (to: Dispatcher.ConnectOptions) => connect(to).catch(fail) });
  };
  const dispatcher = new undici.Agent({
    factory(origin, options) {
      const uri = getProxyForUrl(origin.toString());
      if (!uri) return pool(origin, options);
      return new undici.ProxyAgent({ uri, proxyTunnel: false, factory: pool, clientFactory: tunnel });
    },
  });
  // undici's types and Node's describe the same fetch, but each has its own copy of them.
  const request = undici.fetch as unknown as typeof fetch;
  return (url, init) => request(url, { ...init, dispatcher } as object);
}
