// Requests that go through the user's proxy, and neither hang nor give up at the first refusal.
import { proxiedFetch, proxyFor } from "../host/fetch.js";
import { standardError } from "../host/process.js";
import { sleep } from "../host/scheduling.js";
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
/** Hugging Face counts requests over five minutes. */
const longestAskedWaitMs = 300_000;

/** A failure of the network or the server, which another try may get past. */
export class TransferError extends Error {
  constructor(
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

/** Why a request failed, where fetch itself says only "fetch failed". A proxy's password is left out. */
export function networkCause(error: unknown, url: string, stallMs: number): string {
  const { cause, code = "" } = error as NodeJS.ErrnoException;
  if (cause) return networkCause(cause, url, stallMs);
  const isStall = /^UND_ERR_(HEADERS|BODY)_TIMEOUT$/.test(code);
  const words = isStall ? `nothing came for ${stallMs / 1000} s` : messageOf(error) || "cannot connect";
  const proxy = proxyFor(url).replace(/\/\/.*@/, "//");
  return proxy ? `${words}, through the proxy ${proxy}, since NO_PROXY does not name this host` : words;
}

/** One try, in which `use` takes the reply. A busy server or a broken connection gives a TransferError. */
export async function fetchOnce<Result>(
  url: string,
  init: RequestInit | undefined,
  { stallMs }: Patience,
  use: (response: Response) => Promise<Result>,
): Promise<Result> {
  const fetch = await proxiedFetch(stallMs);
  const connection = new AbortController();
  try {
    const response = await fetch(url, { ...init, signal: connection.signal });
    const { status, statusText, headers } = response;
    if (status !== 408 && status !== 429 && status < 500) return await use(response);
    throw new TransferError(`the server answered ${status} ${statusText}`.trim(), askedWaitMs(headers));
  } catch (error) {
    // By its standard, fetch throws a TypeError for every failure of the network.
    throw error instanceof TypeError ? new TransferError(networkCause(error, url, stallMs)) : error;
  } finally {
    connection.abort();
  }
}

/** Retry-After has seconds or a date. Hugging Face sends `RateLimit: "api";r=0;t=55`: none left for 55 seconds. */
export function askedWaitMs(headers: Headers): number {
  const [, untilReset] = /;\s*r\s*=\s*0\s*;\s*t\s*=\s*(\d+)/.exec(headers.get("ratelimit") ?? "") ?? [];
  const after = untilReset ?? headers.get("retry-after") ?? "0";
  const waitMs = Number.isNaN(Number(after)) ? Date.parse(after) - Date.now() : 1000 * Number(after);
  return Math.min(longestAskedWaitMs, Math.max(0, waitMs || 0));
}

/** Tries again after each TransferError, with longer and longer pauses, and any wait that the server asks for. */
export async function retrying<Result>(
  attempt: () => Promise<Result>,
  { tries, pauseMs }: Patience,
): Promise<Result> {
  const { default: retry } = await import("p-retry");
  return retry(attempt, {
    ...{ retries: tries - 1, minTimeout: pauseMs, maxTimeout: longestPauseMs },
    async onFailedAttempt({ error, retriesLeft }) {
      if (!(error instanceof TransferError)) throw error;
      if (retriesLeft === 0) throw new TransferError(`gave up after ${tries} tries (${error.message})`);
      if (error.retryAfterMs > 10_000)
        standardError.write(`Waiting ${Math.ceil(error.retryAfterMs / 1000)} s, as ${error.message}.\n`);
      await sleep(error.retryAfterMs);
    },
  });
}

/** As `fetch`, for small replies, with several tries until the whole of one has come. */
export const patientFetch: typeof fetch = (url, init) => {
  const whole = async (reply: Response): Promise<Response> => new Response(await reply.arrayBuffer(), reply);
  return retrying(() => fetchOnce(url as string, init, patience, whole), patience);
};
