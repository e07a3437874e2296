// Brings a file of known size over the network, and goes on from where a broken connection stopped.
import { open, stat } from "node:fs/promises";
import { fetchOnce, type Patience, TransferError } from "./network.js";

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

  await reach(await sizeOf(path));
  for (let failures = 0; (await sizeOf(path)) < source.bytes;) {
    const before = furthest;
    try {
      await requestRest(source, path, reach, patience);
    } catch (error) {
      if (!(error instanceof TransferError)) throw error;
      failures = furthest > before ? 0 : failures + 1;
      if (failures >= patience.tries)
        throw new TransferError(`gave up after ${patience.tries} tries (${error.message})`);
      await error.pause(failures, patience);
    }
  }
}

async function requestRest(
  { url, bytes, headers: given }: Source,
  path: string,
  reach: (size: number) => Promise<void>,
  patience: Patience,
): Promise<void> {
  const connection = new AbortController();
  const offset = await sizeOf(path);
  // A range counts the bytes as they are sent, so they must not be compressed on the way.
  const headers = {
    ...given,
    "accept-encoding": "identity",
    ...(offset > 0 && { range: `bytes=${offset}-` }),
  };
  try {
    const response = await fetchOnce(url, { headers, signal: connection.signal }, patience);
    let size = startOf(response, offset);
    const body = (response.body as ReadableStream<Uint8Array>).getReader();
    const output = await open(path, size > 0 ? "a" : "w");
    try {
      // A server that sends too much is cut off here, and fails the checksum.
      while (size <= bytes) {
        const { done, value } = await body.read();
        if (done) break;
        await output.appendFile(value);
        await reach((size += value.length));
      }
      await output.sync();
    } finally {
      await output.close();
    }
    if (size < bytes) throw new TransferError(`the reply ended after ${size} of ${bytes} bytes`);
  } finally {
    connection.abort();
  }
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
export async function sizeOf(path: string): Promise<number> {
  return (await stat(path).catch(() => undefined))?.size ?? 0;
}
