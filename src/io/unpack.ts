import { pipeline, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { createGunzip } from "node:zlib";
import { InputError, messageOf } from "./errors.js";
import { findProgram } from "./programs.js";

export type Chunks = AsyncGenerator<Buffer>;

export async function* gunzip(packed: Chunks, path: string): Chunks {
  try {
    // A failure anywhere in the pipeline is thrown by its last stream, so the callback has nothing to do.
    yield* pipeline(Readable.from(packed), createGunzip({ chunkSize: 1 << 18 }), () => {});
  } catch (error) {
    throw new InputError(`${path}: the gzip data is damaged or cut short (${messageOf(error)}).`);
  }
}

/** Node cannot unpack xz, so this goes through the system's program. */
export async function* unxz(packed: Chunks, path: string): Chunks {
  if (!findProgram("xz"))
    throw new InputError(`${path}: reading it needs the xz program. Install xz, or unpack the file first.`);
  const { execa } = await import("execa");
  const xz = execa("xz", ["--decompress", "--stdout"], { buffer: false, cleanup: false, reject: false });
  const ended = Promise.all([xz, text(xz.stderr!)]);
  pipeline(Readable.from(packed), xz.stdin!, () => {});
  try {
    yield* xz.stdout!;
    const [{ failed }, complaint] = await ended;
    if (failed) throw new InputError(`${path}: the xz data is damaged or cut short (${complaint.trim()}).`);
  } finally {
    xz.kill();
  }
}
