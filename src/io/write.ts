import attempt from "lodash/attempt.js";
import { createFolder, createScratchFolder, removeFile, removeFolder, rename, write } from "../host/files.js";
import { dirname } from "../host/paths.js";
import { fileError, onFile } from "./errors.js";
import { uniqueName } from "./hash.js";

/** Makes a folder and those above it. */
export function makeFolder(path: string, mode?: number): void {
  onFile(path, () => createFolder(path, mode));
}

/** Gives `work` an empty folder, which is removed afterwards. */
export async function inScratchFolder<T>(name: string, work: (folder: string) => Promise<T>): Promise<T> {
  const folder = createScratchFolder(`arl-${name}-`);
  return work(folder).finally(() => removeFolder(folder));
}

/**
 * Writes a file whole or not at all, and makes its folder. The usual packages for this, write-file-atomic and
 * atomically, take a short write for a whole one, and so cut a file short without a word when the disk fills up.
 */
export async function writeWhole(path: string, contents: Uint8Array | Iterable<string>): Promise<void> {
  await throughPartial(path, (partial) => write(partial, contents, "wx"));
}

const partials = new Set<string>();

/** `fill` writes under another name, and the file takes the name `path` only if that succeeds. */
export async function throughPartial(path: string, fill: (partial: string) => Promise<void>): Promise<void> {
  const partial = `${path}.${uniqueName().slice(0, 8)}.partial`;
  partials.add(partial);
  try {
    makeFolder(dirname(path));
    await fill(partial);
    await rename(partial, path);
  } catch (error) {
    attempt(removeFile, partial);
    throw fileError(path, error);
  } finally {
    partials.delete(partial);
  }
}

/** For a process that is about to end in the middle of its work. */
export function discardPartials(): void {
  for (const partial of partials) removeFile(partial);
}
