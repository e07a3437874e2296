import { createHash } from "node:crypto";

/** The SHA-256 of the parts laid end to end, in hexadecimal. */
export function sha256(...parts: (string | NodeJS.ArrayBufferView)[]): string {
  return parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest("hex");
}
