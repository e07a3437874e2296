import { Buffer } from "buffer";
import { hasher } from "../host/hashes.js";

export function hexOf(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString("hex");
}

/** The SHA-256 of the parts laid end to end, in hexadecimal. */
export function sha256(...parts: (string | NodeJS.ArrayBufferView)[]): string {
  const hash = hasher("sha256");
  for (const part of parts)
    hash.update(
      typeof part === "string" ? part : new Uint8Array(part.buffer, part.byteOffset, part.byteLength),
    );
  return hexOf(hash.digest());
}

/** A name that nothing else will have. A page that is not served by HTTPS has no `randomUUID`. */
export function uniqueName(): string {
  return hexOf(crypto.getRandomValues(new Uint8Array(16)));
}
