import { createHash } from "node:crypto";

export interface Hasher {
  update(data: string | Uint8Array): Hasher;
  digest(): Uint8Array;
}

export const hasher: (algorithm: "sha256" | "sha1") => Hasher = createHash;
