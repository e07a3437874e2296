// Keeps the models that were downloaded in the browser's cache, where the next kernel finds them.
import { type Entry, mount } from "../../host/files.browser.js";
import { hubCache } from "../../io/hugging-face.js";

/** A page that is not served by HTTPS, or from this machine, has no cache. */
const open = async (): Promise<Cache | undefined> => globalThis.caches?.open("agentic-rl-course models");

export async function mountCachedModels(): Promise<void> {
  const cache = await open();
  for (const request of (await cache?.keys()) ?? []) {
    const source = await (await cache!.match(request))!.blob();
    mount(decodeURI(new URL(request.url).pathname), { source, modifiedMs: 0 });
  }
}

/** The copy in memory is then let go. */
export async function cacheIfModel(path: string, { source }: Entry): Promise<void> {
  const cache = source instanceof Uint8Array && path.startsWith(hubCache()) && (await open());
  if (!cache) return;
  // Nothing is ever requested at this address.
  const key = location.origin + encodeURI(path);
  await cache.put(key, new Response(source as BodyInit));
  mount(path, { source: await (await cache.match(key))!.blob(), modifiedMs: 0 });
}
