// The files, as the library reaches them. A failure is thrown as the system gives it, with its `code`.
import {
  closeSync,
  createReadStream,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
} from "node:fs";
import { open, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { mkdirpSync } from "mkdirp";

export { existsSync as exists } from "node:fs";
export { rename } from "node:fs/promises";

export interface FileFacts {
  kind: "file" | "folder" | "pipe";
  size: number;
  modifiedMs: number;
}

/** Undefined for a path that cannot be looked at. Reading it then says why. */
export function factsOf(path: string): FileFacts | undefined {
  try {
    const stats = statSync(path);
    const kind = stats.isDirectory() ? "folder" : stats.isFIFO() ? "pipe" : "file";
    return { kind, size: stats.size, modifiedMs: stats.mtimeMs };
  } catch {
    return undefined;
  }
}

export function readFile(path: string): Buffer {
  return readFileSync(path);
}

export function readPieces(path: string): AsyncIterable<Buffer> {
  return createReadStream(path, { highWaterMark: 1 << 20 });
}

/** Fills `bytes` from this position on, and says how many it read. That may be fewer, and is 0 at the file's end. */
export function readInto(path: string, bytes: Uint8Array, position: number): number {
  const file = openSync(path, "r");
  try {
    return readSync(file, bytes, 0, bytes.length, position);
  } finally {
    closeSync(file);
  }
}

export function listFolder(path: string): string[] {
  return readdirSync(path);
}

/** Makes a folder and those above it. Node's own recursive mkdir reports a read-only disk as "no such file". */
export function createFolder(path: string, mode?: number): void {
  mkdirpSync(path, { mode });
}

export function createScratchFolder(prefix: string): string {
  return mkdtempSync(join(tmpdir(), prefix));
}

export type Contents = Uint8Array | Iterable<string> | AsyncIterable<Uint8Array>;

/** "w" replaces a file, "wx" refuses one that is there, and "a" adds to it. What came before a failure is kept. */
export async function write(path: string, contents: Contents, flag: "w" | "wx" | "a"): Promise<void> {
  const file = await open(path, flag);
  try {
    await writeFile(file, contents);
    await file.sync();
  } finally {
    await file.close();
  }
}

export function removeFile(path: string): void {
  rmSync(path, { force: true });
}

export function removeFolder(path: string): void {
  rmSync(path, { recursive: true, force: true });
}
