// Finds a model's files: in a folder, in Hugging Face's cache, or else on the hub.
import type * as Hub from "@huggingface/hub";
import { z } from "zod";
import { exists, factsOf, listFolder, readFile, readPieces, write } from "../../host/files.js";
import { hasher } from "../../host/hashes.js";
import { join } from "../../host/paths.js";
import { fileError, InputError, messageOf } from "../../io/errors.js";
import { hexOf, sha256 } from "../../io/hash.js";
import { hubCache, hubToken, hubUrl, isOffline } from "../../io/hugging-face.js";
import { patience, patientFetch } from "../../io/network.js";
import { sizeOf, type Source, transfer } from "../../io/transfer.js";
import { validate } from "../../io/validate.js";
import { throughPartial, writeWhole } from "../../io/write.js";
import { Interrupted, yieldToEventLoop } from "../../runtime/interrupt.js";

export interface ModelFiles {
  name: string;
  /** The commit on the hub, or else a hash of the sizes and times of the folder's files. */
  revision: string;
  /** The path of a file, downloaded if need be; undefined if the model has no such file. */
  find(file: string): Promise<string | undefined>;
  /** Whether a file is on this machine already. */
  has(file: string): boolean;
}

/** Told of each download as it starts. The function that it returns is given each piece's size. */
export type DownloadWatcher = (file: string, bytes: number) => (bytes: number) => void;

const hubName = /^\w[\w.-]*\/\w[\w.-]*$/;
const commitSchema = z.string().regex(/^[0-9a-f]{40}$/);

/** `name` is a folder if there is one, and otherwise a name on the hub, such as "Qwen/Qwen2.5-7B-Instruct". */
export async function modelFiles(name: string, onDownload?: DownloadWatcher): Promise<ModelFiles> {
  if (factsOf(name)?.kind === "folder") {
    const has = (file: string): boolean => exists(join(name, file));
    const find = (file: string): Promise<string | undefined> =>
      Promise.resolve(has(file) ? join(name, file) : undefined);
    return { name, revision: stampOf(name), find, has };
  }
  if (!hubName.test(name))
    throw new InputError(`${name} is neither a folder nor a name of the form owner/model.`);
  const repository = new CachedRepository(await import("@huggingface/hub"), name, onDownload);
  const revision = await repository.commit();
  const has = (file: string): boolean => exists(repository.pathOf(revision, file));
  return { name, revision, has, find: (file) => repository.find(revision, file) };
}

function stampOf(folder: string): string {
  const names = listFolder(folder).filter((file) => /\.(json|jinja|safetensors)$/.test(file));
  const stamps = names.sort().map((file) => {
    const facts = factsOf(join(folder, file));
    return [file, facts?.size, facts?.modifiedMs];
  });
  return sha256(JSON.stringify(stamps)).slice(0, 40);
}

export async function requireFile(files: ModelFiles, file: string): Promise<string> {
  const path = await files.find(file);
  if (path) return path;
  throw new InputError(`${files.name} has no ${file}${isOffline() ? ", and HF_HUB_OFFLINE is set" : ""}.`);
}

/** The cache has the layout of Python's huggingface_hub, so each uses what the other has downloaded. */
class CachedRepository {
  private readonly folder: string;
  private listing?: Hub.ListFileEntry[];
  private readonly token = hubToken();
  private isTokenRefused = false;

  constructor(
    private readonly hub: typeof Hub,
    private readonly name: string,
    private readonly onDownload?: DownloadWatcher,
  ) {
    this.folder = join(hubCache(), `models--${name.replace("/", "--")}`);
  }

  /** A model that is cached stays at its commit, so it needs no network, and does not change under a run. */
  async commit(): Promise<string> {
    const reference = join(this.folder, "refs", "main");
    if (exists(reference)) return validate(commitSchema, readFile(reference).toString().trim(), reference);
    if (isOffline()) throw new InputError(`${this.name} is not in the cache, and HF_HUB_OFFLINE is set.`);
    return this.explained(async () => {
      const options = { ...this.connection(), name: this.name, revision: "main" };
      const { sha } = await this.hub.modelInfo({ ...options, additionalFields: ["sha"] });
      const commit = validate(commitSchema, sha, `The hub's commit for ${this.name}`);
      await writeWhole(reference, commit);
      return commit;
    });
  }

  pathOf(revision: string, file: string): string {
    return join(this.folder, "snapshots", revision, file);
  }

  async find(revision: string, file: string): Promise<string | undefined> {
    const path = this.pathOf(revision, file);
    const absence = join(this.folder, ".no_exist", revision, file);
    if (exists(path)) return path;
    if (exists(absence) || isOffline()) return undefined;
    return this.explained(async () => {
      const request = { ...this.connection(), repo: this.name, revision };
      this.listing ??= await allOf(this.hub.listFiles(request));
      const entry = this.listing.find((each) => each.path === file);
      if (!entry) return writeWhole(absence, "").then(() => undefined);
      const url = `${request.hubUrl}/${this.name}/resolve/${revision}/${encodeURIComponent(file)}`;
      const headers = request.accessToken ? { authorization: `Bearer ${request.accessToken}` } : undefined;
      await save({ url, bytes: entry.size, headers }, entry, path, this.onDownload?.(file, entry.size));
      return path;
    });
  }

  private connection(): { hubUrl: string; accessToken?: string; fetch: typeof fetch } {
    const accessToken = this.isTokenRefused ? undefined : this.token?.value;
    return { hubUrl: hubUrl(), accessToken, fetch: patientFetch };
  }

  private async explained<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (thrown) {
      const error = fileError(this.folder, thrown);
      if (error instanceof InputError || error instanceof Interrupted) throw error;
      const { statusCode = 0 } = error as { statusCode?: number };
      // The hub refuses an expired token even for a public model, which needs none.
      if (statusCode === 401 && this.token && !this.isTokenRefused) {
        this.isTokenRefused = true;
        return this.explained(work);
      }
      const advice = this.isTokenRefused
        ? `It refuses the token in ${this.token!.source}, which may have expired, and has no public model of this name`
        : this.token
          ? "Check the name; for a gated model, the token's account must have accepted its terms"
          : "Check the name; a gated model also needs HF_TOKEN";
      const cause = [401, 403, 404].includes(statusCode)
        ? `the hub answered ${statusCode}. ${advice}`
        : messageOf(error);
      throw new InputError(`Cannot download ${this.name}: ${cause}. Files that are complete are kept.`);
    }
  }
}

async function allOf<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

/** Only a whole file gets its name. The hub lists the SHA-256 of large files, and git's hash of the others. */
async function save(
  source: Source,
  { size, lfs, oid }: Hub.ListFileEntry,
  path: string,
  onBytes?: (bytes: number) => void,
): Promise<void> {
  const onGain = (count: number): Promise<void> => {
    onBytes?.(count);
    return yieldToEventLoop();
  };
  await throughPartial(path, async (partial) => {
    await write(partial, "", "w");
    await transfer(source, partial, onGain, patience);
    const hash = lfs ? hasher("sha256") : hasher("sha1").update(`blob ${size}\0`);
    for await (const piece of readPieces(partial)) hash.update(piece);
    const expected = lfs ? lfs.oid : oid;
    if (sizeOf(partial) !== size || (expected && expected !== hexOf(hash.digest())))
      throw new InputError(`${path}: the download was altered on the way. Try again.`);
  });
}
