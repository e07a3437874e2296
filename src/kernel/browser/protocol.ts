// What a page and its kernel's worker say to each other.
import type { page } from "../../display/browser/page.js";
import type { Entry } from "../../host/files.browser.js";
import type { Host } from "../repl/host.js";

/** The declarations that the native kernel reads, by their paths under /node_modules. */
export interface TypeArchive extends Pick<Host, "typeOptions" | "defaultLib" | "globalTypes"> {
  files: Record<string, string>;
}

/** The folder that Jupyter's file browser shows. */
export const workspaceFolder = "/workspace";

/** A file or folder by its whole path. With no entry, it has been removed. */
export type Change = [path: string, entry: Entry | undefined];

export type ToWorker =
  | { kind: "request"; type: string; content: unknown }
  | { kind: "files"; changes: Change[] }
  | { kind: "flag"; url: string; isStop: boolean }
  | { kind: "drawn"; id: number; result?: unknown; error?: string };

export type FromWorker =
  | { kind: "reply"; content: object }
  | { kind: "output"; type: string; content: object }
  | { kind: "file"; change: Change }
  | { kind: "draw"; id: number; task: keyof typeof page; input: unknown };
