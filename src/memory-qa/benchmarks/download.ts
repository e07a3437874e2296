import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { progressBar } from "../../display/progress.js";
import { fileError, InputError } from "../../io/errors.js";
import { type Patience, patience, TransferError } from "../../io/network.js";
import { Refusal, sizeOf, transfer } from "../../io/transfer.js";
import { makeFolder } from "../../io/write.js";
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
    makeFolder(folder);
    const resumed = sizeOf(partial) > 0;
    await transferShown(file, partial, { ...patience, ...options });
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

async function transferShown(file: OfficialFile, partial: string, options: Patience): Promise<void> {
  const kilobytes = (bytes: number): number => Math.ceil(bytes / 1000);
  const bar = progressBar(`${file.name} (kB)`, kilobytes(file.bytes));
  let received = 0;
  const onBytes = (count: number): Promise<void> => {
    bar.advance(kilobytes(received + count) - kilobytes(received));
    received += count;
    return yieldToEventLoop();
  };
  try {
    await transfer(file, partial, onBytes, options);
  } catch (error) {
    if (error instanceof Refusal) throw new InputError(`${file.url}: ${error.message}.`);
    if (!(error instanceof TransferError)) throw error;
    throw new InputError(
      `${file.url}: ${error.message}. Run the command again to resume, or download the file another way and ` +
        `save it as ${partial.slice(0, -".part".length)}.`,
    );
  } finally {
    bar.finish();
  }
}
