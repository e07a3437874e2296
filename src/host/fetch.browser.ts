// A browser has its own proxy, and its own patience.
import type * as Node from "./fetch.js";

export const proxyFor: typeof Node.proxyFor = () => "";
export const proxiedFetch: typeof Node.proxiedFetch = () =>
  Promise.resolve((...request) => fetch(...request));
