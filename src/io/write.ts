import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { mkdir, open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { fileError } from "./errors.js";

/**
 * Writes a file whole or not at all, and makes its folder. The usual package for this, write-file-atomic, takes
 * a short write for a whole one, and so cuts a file short without a word when the disk fills up.
 */
export async function writeWhole(path: string, contents: string | Uint8Array): Promise<void> {
  await throughPartial(path, async (partial) => {
    const file = await open(partial, "wx");
    try {
      await file.writeFile(contents);
      await file.sync();
    } finally {
      await file.close();
    }
  });
}

const partials = new Set<string>();

/** `fill` writes under another name, and the file takes the name `path` only if that succeeds. */
export async function throughPartial(path: string, fill: (partial: string) => Promise<void>): Promise<void> {
  const partial = `${path}.${randomUUID().slice(0, 8)}.partial`;
  partials.add(partial);
  try {
    await mkdir(dirname(path), { recursive: true });
    await fill(partial);
    await rename(partial, path);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => undefined);
    throw fileError(path, error);
  } finally {
    partials.delete(partial);
  }
}

/** For a process that is about to end in the middle of its work. */
export function discardPartials(): void {
  for (const partial of partials) rmSync(partial, { force: true });
}
