import { mkdir, open, rename, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { progressBar } from "../../display/progress.js";
import { fileError, InputError } from "../../io/errors.js";
import { fetchOnce, type Patience, patience, TransferError } from "../../io/network.js";
import { yieldToEventLoop } from "../../runtime/interrupt.js";
import { findStored, type OfficialFile, sha256OfContents } from "./files.js";

/**
 * Puts a verified copy of `file` in `folder`, unless one is there. Bytes gather in NAME.part, from which a later
 * call resumes, and the file gets its name only once its checksum is right. No existing file is replaced.
 */
export async function download(
  file: OfficialFile,
  folder: string,
  options: Partial<Patience> = {},
): Promise<{ path: string; downloaded: boolean }> {
  const existing = findStored(folder, file.name);
  if (existing) {
    if ((await sha256OfContents(existing)) === file.sha256) return { path: existing, downloaded: false };
    throw new InputError(
      `${existing}: its checksum is not that of the official file. Move it away and fetch again.`,
    );
  }

  const path = join(folder, file.name);
  const partial = `${path}.part`;
  try {
    await mkdir(folder, { recursive: true });
    const resumed = (await sizeOf(partial)) > 0;
    await transferWithRetries(file, partial, { ...patience, ...options });
    const sha256 = await sha256OfContents(partial).catch(() => "unreadable");
    if (sha256 !== file.sha256) {
      await rm(partial);
      // The fault may lie in the bytes that an earlier run left.
      if (resumed) return await download(file, folder, options);
      throw new InputError(
        `${file.url}: the checksum is ${sha256}, not ${file.sha256}. The download was discarded.`,
      );
    }
    await rename(partial, path);
    return { path, downloaded: true };
  } catch (error) {
    throw fileError(path, error);
  }
}

async function transferWithRetries(file: OfficialFile, partial: string, options: Patience): Promise<void> {
  const kilobytes = (bytes: number): number => Math.ceil(bytes / 1000);
  const bar = progressBar(`${file.name} (kB)`, kilobytes(file.bytes));
  let furthest = 0;
  const reach = (size: number): void => {
    if (size <= furthest) return;
    bar.advance(kilobytes(size) - kilobytes(furthest));
    furthest = size;
  };

  try {
    reach(Math.min(file.bytes, await sizeOf(partial)));
    for (let failures = 0; (await sizeOf(partial)) < file.bytes;) {
      const before = furthest;
      try {
        await transfer(file, partial, options, reach);
      } catch (error) {
        if (!(error instanceof TransferError)) throw error;
        failures = furthest > before ? 0 : failures + 1;
        if (failures >= options.tries)
          throw new InputError(
            `${file.url}: gave up after ${options.tries} tries (${error.message}). Run the command again to resume, or ` +
              `download the file another way and save it as ${partial.slice(0, -".part".length)}.`,
          );
        await error.pause(failures, options);
      }
    }
  } finally {
    bar.finish();
  }
}

/** One request, for the bytes that the partial file lacks. */
async function transfer(
  file: OfficialFile,
  partial: string,
  options: Patience,
  reach: (size: number) => void,
): Promise<void> {
  const connection = new AbortController();
  const offset = await sizeOf(partial);
  // A range counts the bytes as they are sent, so they must not be compressed on the way.
  const headers = { "accept-encoding": "identity", ...(offset > 0 ? { range: `bytes=${offset}-` } : {}) };
  try {
    const response = await fetchOnce(file.url, { headers, signal: connection.signal }, options);
    let size = startOf(response, file, offset);
    const body = (response.body as ReadableStream<Uint8Array>).getReader();
    const output = await open(partial, size > 0 ? "a" : "w");
    try {
      // A server that sends too much is cut off here, and fails the checksum.
      while (size <= file.bytes) {
        const { done, value } = await body.read();
        if (done) break;
        await output.appendFile(value);
        reach(Math.min(file.bytes, (size += value.length)));
        await yieldToEventLoop();
      }
      await output.sync();
    } finally {
      await output.close();
    }
    if (size < file.bytes) throw new TransferError(`the reply ended after ${size} of ${file.bytes} bytes`);
  } finally {
    connection.abort();
  }
}

/** The position in the file at which the reply's body begins. A server may ignore a range and send everything. */
function startOf(response: Response, file: OfficialFile, offset: number): number {
  const { status, statusText, headers } = response;
  const answer = `the server answered ${status} ${statusText}`.trim();
  if (status === 206 && headers.get("content-range")?.startsWith(`bytes ${offset}-`)) return offset;
  if (status !== 200) throw new InputError(`${file.url}: ${answer}, instead of sending the bytes asked for.`);
  if (headers.get("content-type")?.startsWith("text/html"))
    throw new InputError(
      `${file.url}: the server sent a web page, not the file. Does the network want a login?`,
    );
  return 0;
}

async function sizeOf(path: string): Promise<number> {
  return (await stat(path).catch(() => undefined))?.size ?? 0;
}
