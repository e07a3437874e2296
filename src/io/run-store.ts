import attempt from "lodash/attempt.js";
import type { z } from "zod";
import { readFile, removeFile } from "../host/files.js";
import { libraryFingerprint } from "../host/package.js";
import { join } from "../host/paths.js";
import { InputError } from "./errors.js";
import { formats } from "./formats.js";
import { sha256 } from "./hash.js";
import { digestOf, readableJson, survivesJson } from "./run-identity.js";
import { writeWhole } from "./write.js";

/** All that decides a run's result. Two runs with the same identity are the same run. */
export interface RunIdentity {
  task: string;
  config: unknown;
  seed: number;
  /** From `provenance`, as is the backend. */
  library: string;
  backend: string;
}

/** A folder of finished runs, one JSON file each, named by a hash of the run's identity. */
export class RunStore<Result> {
  constructor(
    private readonly directory: string,
    private readonly resultSchema: z.ZodType<Result>,
  ) {}

  /** The result as it was saved. A run whose file is missing or damaged has none, and is simply run again. */
  async load(identity: RunIdentity): Promise<Result | undefined> {
    const path = this.pathOf(identity);
    const text = path && attempt(() => readFile(path).toString());
    if (typeof text !== "string") return undefined;
    const { checksum, ...stored } = fieldsOf(text);
    if (Number(stored.version) > formats.run) {
      throw new InputError(
        `${path} was stored by a later release (format ${Number(stored.version)}). Upgrade to read it.`,
      );
    }
    const { success, data } = this.resultSchema.safeParse(stored.result);
    if (checksum === checksumOf(identity, stored)) return success ? (stored.result as Result) : undefined;
    // The first release wrote no checksum. A file that names a hash, or that this very library made, had one.
    const mayLackOne = "result" in stored && !("hash" in stored) && identity.library !== libraryFingerprint();
    if (checksum === undefined && mayLackOne) return data;
    console.warn(`${path} is damaged or was edited, so its run is made again.`);
    await this.remove(identity).catch(() => undefined);
    return undefined;
  }

  /** Writes the file whole or not at all. A result that would not come back the same is not written. */
  async save(identity: RunIdentity, result: Result): Promise<void> {
    const path = this.pathOf(identity);
    if (path === undefined) return;
    const fault = survivesJson(result)
      ? this.resultSchema.safeParse(result).error && "does not fit the store's schema"
      : "holds what JSON would change, such as NaN, Infinity, undefined, a Map or an instance of a class";
    if (fault) {
      console.warn(`${identity.task}, seed ${identity.seed}: the result is not stored, since it ${fault}.`);
      return;
    }
    const stored = { version: formats.run, ...(readableJson(identity) as object), result, hash: "sha256" };
    await writeWhole(path, JSON.stringify({ ...stored, checksum: checksumOf(identity, stored) }));
  }

  async remove(identity: RunIdentity): Promise<void> {
    const path = this.pathOf(identity);
    if (path !== undefined) await Promise.resolve(path).then(removeFile);
  }

  private pathOf(identity: RunIdentity): string | undefined {
    const digest = digestOf(identity);
    return digest && join(this.directory, `${digest}.json`);
  }
}

/** It covers the identity's digest too, so one run's file cannot pass under another's name. */
function checksumOf(identity: RunIdentity, stored: object): string {
  return sha256(JSON.stringify([digestOf(identity), stored]));
}

function fieldsOf(text: string): Record<string, unknown> {
  try {
    return { ...(JSON.parse(text) as object) };
  } catch {
    return {};
  }
}
