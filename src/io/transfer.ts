// Brings a file of known size over the network, and goes on from where a broken connection stopped.
import { factsOf, write } from "../host/files.js";
import { fetchOnce, type Patience, retrying, TransferError } from "./network.js";

export interface Source {
  url: string;
  bytes: number;
  headers?: Record<string, string>;
}

/** A reply that is not the file, and that another try would not change. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly statusCode: number,
  ) {
    super(message);
  }
}

/**
 * Adds to the file at `path` the bytes that it lacks, and tells `onBytes` of each gain. It throws a TransferError
 * once several tries in a row have gained nothing. The caller must check the contents.
 */
export async function transfer(
  source: Source,
  path: string,
  onBytes: (count: number) => Promise<void>,
  patience: Patience,
): Promise<void> {
  let furthest = 0;
  const reach = (size: number): Promise<void> => {
    const gain = Math.max(0, Math.min(source.bytes, size) - furthest);
    furthest += gain;
    return onBytes(gain);
  };
  const attempt = async (): Promise<void> => {
    const before = furthest;
    await requestRest(source, path, reach, patience).catch((error: unknown) => {
      // A try that gained something does not count as a failure.
      if (!(error instanceof TransferError) || furthest === before) throw error;
    });
  };

  await reach(sizeOf(path));
  while (sizeOf(path) < source.bytes) await retrying(attempt, patience);
}

async function requestRest(
  { url, bytes, headers: given }: Source,
  path: string,
  reach: (size: number) => Promise<void>,
  patience: Patience,
): Promise<void> {
  const offset = sizeOf(path);
  // A range counts the bytes as they are sent, so they must not be compressed on the way.
  const headers = {
    ...given,
    "accept-encoding": "identity",
    ...(offset > 0 && { range: `bytes=${offset}-` }),
  };
  await fetchOnce(url, { headers }, patience, async (response) => {
    let size = startOf(response, offset);
    async function* pieces(): AsyncGenerator<Uint8Array> {
      const reader = response.body!.getReader();
      // A server that sends too much is cut off here, and fails the checksum.
      for (let read; size <= bytes && !(read = await reader.read()).done;) {
        yield read.value;
        await reach((size += read.value.length));
      }
    }
    await write(path, pieces(), size > 0 ? "a" : "w");
    if (size < bytes) throw new TransferError(`the reply ended after ${size} of ${bytes} bytes`);
  });
}

/** The position in the file at which the reply's body begins. A server may ignore a range and send everything. */
function startOf({ status, statusText, headers }: Response, offset: number): number {
  const answer = `the server answered ${status} ${statusText}`.trim();
  if (status === 206 && headers.get("content-range")?.startsWith(`bytes ${offset}-`)) return offset;
  if (status !== 200) throw new Refusal(`${answer}, instead of sending the bytes asked for`, status);
  if (headers.get("content-type")?.startsWith("text/html"))
    throw new Refusal("the server sent a web page, not the file. The network may want a login", status);
  return 0;
}

/** 0 for a file that is not there. */
export function sizeOf(path: string): number {
  return factsOf(path)?.size ?? 0;
}
