import type * as Node from "./native.js";

export const registerNativeBackend: typeof Node.registerNativeBackend = () => ({
  loaded: false,
  reason: "A browser cannot load it.",
});
