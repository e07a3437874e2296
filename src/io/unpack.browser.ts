import { Buffer } from "buffer";
import { needsInstall } from "../host/unavailable.js";
import { InputError, messageOf } from "./errors.js";
import type * as Node from "./unpack.js";

export const gunzip: typeof Node.gunzip = async function* (packed, path) {
  const pieces: BlobPart[] = [];
  for await (const piece of packed) pieces.push(piece as BlobPart);
  const reader = new Blob(pieces).stream().pipeThrough(new DecompressionStream("gzip")).getReader();
  try {
    for (let read; !(read = await reader.read()).done;) yield Buffer.from(read.value);
  } catch (error) {
    throw new InputError(`${path}: the gzip data is damaged or cut short (${messageOf(error)}).`);
  }
};

export const unxz: typeof Node.unxz = needsInstall("Unpacking xz");
