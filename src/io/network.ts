// Requests that neither hang nor give up at the first refusal.
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "./errors.js";

export const patience = {
  /** How long a server may send nothing before the connection is given up. */
  stallMs: 30_000,
  /** How many tries in a row may fail. */
  tries: 5,
  /** The pause after a failed try. It doubles each time. */
  pauseMs: 1000,
};
export type Patience = typeof patience;

const longestPauseMs = 60_000;

/** A failure of the network or the server, which another try may get past. */
export class TransferError extends Error {
  constructor(
    message: string,
    private readonly retryAfterMs = 0,
  ) {
    super(message);
  }

  /** Waits before the next try, and for longer if the server asked for that. */
  pause(failures: number, { pauseMs }: Patience): Promise<void> {
    const backOff = pauseMs * 2 ** Math.max(0, failures - 1);
    return sleep(Math.min(longestPauseMs, Math.max(backOff, this.retryAfterMs)));
  }
}

/** One try. It throws a TransferError if the server is busy or falls silent, and so does the reply's body. */
export async function fetchOnce(
  url: Parameters<typeof fetch>[0],
  init: RequestInit | undefined,
  { stallMs }: Patience,
): Promise<Response> {
  const connection = new AbortController();
  const receive = async <T>(pending: Promise<T>): Promise<T> => {
    const silence = new Error(`nothing came for ${stallMs / 1000} s`);
    const timer = setTimeout(() => connection.abort(silence), stallMs);
    try {
      return await pending;
    } catch (error) {
      throw new TransferError(messageOf((error as Error).cause ?? error) || "cannot connect");
    } finally {
      clearTimeout(timer);
    }
  };
  const signal = AbortSignal.any([connection.signal, ...(init?.signal ? [init.signal] : [])]);
  const response = await receive(fetch(url, { ...init, signal }));
  const { status, statusText, headers, body } = response;
  if (status === 408 || status === 429 || status >= 500) {
    connection.abort();
    const retryAfterMs = 1000 * Number(headers.get("retry-after")) || 0;
    throw new TransferError(`the server answered ${status} ${statusText}`.trim(), retryAfterMs);
  }
  if (!body) return response;
  const reader = (body as ReadableStream<Uint8Array>).getReader();
  const watched = new ReadableStream<Uint8Array>(
    {
      async pull(stream) {
        const { done, value } = await receive(reader.read());
        if (done) stream.close();
        else stream.enqueue(value);
      },
      cancel: () => connection.abort(),
    },
    { highWaterMark: 0 },
  );
  return new Response(watched, { status, statusText, headers });
}

/** As `fetch`, with several tries until a reply begins. */
export const patientFetch: typeof fetch = async (url, init) => {
  for (let failures = 1; ; failures++) {
    try {
      return await fetchOnce(url, init, patience);
    } catch (error) {
      if (!(error instanceof TransferError)) throw error;
      if (failures >= patience.tries) throw new TransferError(`${error.message}, ${failures} times in a row`);
      await error.pause(failures, patience);
    }
  }
};
