// A browser's own hashes must be awaited, and take no stream.
import { sha1 } from "@noble/hashes/legacy";
import { sha256 } from "@noble/hashes/sha2";
import type * as Node from "./hashes.js";

export const hasher: typeof Node.hasher = (algorithm) => ({ sha256, sha1 })[algorithm].create();
