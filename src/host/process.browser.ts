import type * as Node from "./process.js";

/** A page may set `globalThis.ARL_SETTINGS` before the library loads. docs/browser.md has the names. */
export const settings: typeof Node.settings = {
  ARL_BACKEND: "wasm",
  ...(Reflect.get(globalThis, "ARL_SETTINGS") as object),
};

export const architecture: typeof Node.architecture = "wasm";
export const standardError: typeof Node.standardError = { write: (text) => console.warn(text.trimEnd()) };

export const workingFolder: typeof Node.workingFolder = () => settings.PWD ?? "/";
export const homeFolder: typeof Node.homeFolder = () => "/home";

/** Each worker has its own TensorFlow, and a tab has less memory than a machine. */
export const defaultWorkers: typeof Node.defaultWorkers = () =>
  settings.ARL_WORKER_URL ? Math.min(4, navigator.hardwareConcurrency) : 0;

/** Paths under this one lead to the web server. */
export const packagesFolder = "/node_modules/";

export const installedAt = (path: string): string =>
  new URL(path, new URL(settings.ARL_PACKAGES_URL ?? "node_modules/", location.href)).href;

export const keepingErrorHandlers: typeof Node.keepingErrorHandlers = (work) => work();
