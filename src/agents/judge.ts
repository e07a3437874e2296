// A language model as a judge, through any endpoint that speaks OpenAI's chat completions.
import once from "lodash/once.js";
import type OpenAI from "openai";
import { z } from "zod";
import { proxiedFetch } from "../host/fetch.js";
import { join } from "../host/paths.js";
import { settings } from "../host/process.js";
import { InputError } from "../io/errors.js";
import { networkCause, patience, retrying, TransferError } from "../io/network.js";
import { count, nonNegative } from "../io/numbers.js";
import { RunStore } from "../io/run-store.js";
import { validateOptions } from "../io/validate.js";
import { stateFolder } from "../runtime/state.js";

export interface JudgeOptions {
  model: string;
  /** By default OPENAI_BASE_URL, or else OpenAI's own. */
  url?: string;
  /** By default OPENAI_API_KEY. It is never stored. */
  apiKey?: string;
  /** The most requests in flight. Default 16. */
  concurrency?: number;
  /** By default 0, or the model's own if it refuses that, as reasoning models do. */
  temperature?: number;
  cacheFolder?: string;
}

const optionsSchema = z.object({
  model: z.string().trim().min(1),
  url: z.string().optional(),
  apiKey: z.string().optional(),
  concurrency: count.default(16),
  temperature: nonNegative.optional(),
  cacheFolder: z.string().optional(),
});

const retries = 3;
const timeoutMs = 120_000;

const replySchema = z.object({
  choices: z.array(z.object({ message: z.object({ content: z.string().nullish() }) })).min(1),
});

/** The judge replied, and not with a mark. */
export class UnreadableVerdict extends Error {
  override readonly name = "UnreadableVerdict";
}

/** A reply counts when it is a mark and little else: "4", "**4**", "Score: 4/5". Nothing is guessed from prose. */
export function parseMark(reply: string): number | null {
  // Some templates open the reasoning themselves, so that only its end is in the reply.
  const bare = reply.replace(/^.*<\/think>/s, "").replace(/[*_`"]/g, "");
  const digit =
    /^\s*(?:(?:score|mark|rating)\s*[:=]?\s*)?([1-5])(?:\.0)?(?:\s*(?:\/|out of)\s*5)?\.?\s*(?:\n|: |$)/i.exec(
      bare,
    );
  return digit ? Number(digit[1]) : null;
}

/**
 * The same JSON value, with nothing in it that a server's tokenizer could take for a control token, as vLLM's does
 * with `<|im_end|>` or `[INST]`. Otherwise a policy could learn to end the user's turn and write its own mark.
 */
function withoutControlTokens(json: string): string {
  return json.replace(/<(?=[^\s<>]{1,64}>)/g, "\\u003c").replace(/\[(?=\/?[A-Z_]{3,64}\])/g, "\\u005b");
}

/** Marks texts from 1 to 5 by one set of instructions. */
export class Judge {
  private readonly options: z.output<typeof optionsSchema>;
  /** Marks are stored and not replies, so nothing that an endpoint echoes can reach the disk. */
  private readonly store: RunStore<{ mark: number | null }>;
  private readonly inFlight = new Map<string, Promise<number>>();
  private readonly connect = once(() => connectTo(this.options));
  private refusesTemperature = false;

  /**
   * A text whose verdict could not be read is sent again when it next comes up. With `storesUnreadable`, it stays
   * unreadable if the endpoint is gone by then, so that finished work can be repeated without it.
   */
  constructor(
    private readonly instructions: string,
    options: JudgeOptions,
    private readonly storesUnreadable = false,
  ) {
    const given = validateOptions(optionsSchema, options, "The judge");
    const url = given.url ?? (settings.OPENAI_BASE_URL || undefined);
    const apiKey = (given.apiKey ?? settings.OPENAI_API_KEY)?.trim();
    if (!apiKey && !url)
      throw new InputError(
        "The judge needs OPENAI_API_KEY, or the address of another endpoint in --judge-url or the option url.",
      );
    const address = url && URL.canParse(url) ? new URL(url) : undefined;
    if (url && (!address?.protocol.startsWith("http") || address.password || address.search))
      throw new InputError("The judge's address must be http or https, with no password and no query in it.");
    this.options = { ...given, url, apiKey };
    this.store = new RunStore(
      given.cacheFolder ?? join(stateFolder(), "judge"),
      z.object({ mark: z.int().min(1).max(5).nullable() }),
    );
  }

  /**
   * The mark of what `json` holds. Whatever was marked before, or is being marked now, is not sent again. It throws
   * an InputError if the key or the model's name is wrong, and another error if this call alone may have failed.
   */
  mark(json: string): Promise<number> {
    const { inFlight } = this;
    if (!inFlight.has(json))
      inFlight.set(
        json,
        this.storedOrAsked(json).finally(() => inFlight.delete(json)),
      );
    return inFlight.get(json)!;
  }

  private async storedOrAsked(text: string): Promise<number> {
    const { client, limit } = await this.connect();
    const { instructions, options } = this;
    const { model, temperature = 0 } = options;
    const config = {
      url: client.baseURL,
      model,
      instructions,
      text,
      ...(temperature > 0 && { temperature }),
    };
    const identity = { task: "judge", config, seed: 0, library: "any", backend: "remote" };
    const stored = await this.store.load(identity);
    if (stored?.mark) return stored.mark;
    const reply = await limit(() => this.ask(client, text)).catch((error: unknown) => {
      if (stored && this.storesUnreadable) return undefined;
      throw error;
    });
    const mark = parseMark(reply ?? "");
    if (mark !== null || (this.storesUnreadable && !stored)) await this.store.save(identity, { mark });
    if (mark !== null) return mark;
    const quoted = reply === undefined ? "" : `: ${JSON.stringify(this.withoutKey(reply).slice(0, 80))}`;
    throw new UnreadableVerdict(`The judge ${model} did not reply with a mark from 1 to 5${quoted}.`);
  }

  private async ask(client: OpenAI, json: string): Promise<string> {
    const { model } = this.options;
    const messages = [
      { role: "system", content: this.instructions } as const,
      { role: "user", content: withoutControlTokens(json) } as const,
    ];
    const attempt = async (): Promise<string> => {
      const temperature = this.options.temperature ?? (this.refusesTemperature ? undefined : 0);
      try {
        const reply = replySchema.safeParse(
          await client.chat.completions.create({ model, messages, temperature }),
        );
        // A gateway whose provider has failed answers 200 all the same, which the client does not retry.
        if (!reply.success) throw new TransferError("its reply is not a chat completion");
        return reply.data.choices[0].message.content ?? "";
      } catch (error) {
        const isOurs = temperature !== this.options.temperature;
        if (!isOurs || !isAboutTemperature(error)) throw error;
        this.refusesTemperature = true;
        return attempt();
      }
    };
    try {
      return await retrying(attempt, { ...patience, tries: retries + 1, pauseMs: patience.pauseMs / 4 });
    } catch (error) {
      const cause = this.withoutKey(networkCause(error, client.baseURL, timeoutMs)).slice(0, 300);
      const Failure = failsEveryCall(error) || isAboutTemperature(error) ? InputError : Error;
      throw new Failure(`The judge at ${client.baseURL} failed: ${cause.replace(/\.$/, "")}.`);
    }
  }

  private withoutKey(text: string): string {
    return this.options.apiKey ? text.replaceAll(this.options.apiKey, "[key]") : text;
  }
}

function isAboutTemperature(error: unknown): boolean {
  const { status, param, message = "" } = error as { status?: number; param?: string; message?: string };
  return status === 400 && (param === "temperature" || /\btemperature\b/i.test(message));
}

/** A wrong key, model or path, or an account with no credit. 400 and 403 may be about this one text. */
function failsEveryCall(error: unknown): boolean {
  const { status, code } = error as { status?: number; code?: string };
  return status === 401 || status === 404 || code === "model_not_found" || code === "insufficient_quota";
}

interface Connection {
  client: OpenAI;
  /** Makes a request when fewer than `concurrency` are in flight. */
  limit: <Result>(request: () => Promise<Result>) => Promise<Result>;
}

async function connectTo({ url, apiKey, concurrency }: z.output<typeof optionsSchema>): Promise<Connection> {
  const [{ OpenAI }, { default: pLimit }] = await Promise.all([import("openai"), import("p-limit")]);
  // A proxy elsewhere could not reach a server on this machine.
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(url ? new URL(url).hostname : "");
  const client = new OpenAI({
    baseURL: url,
    // A local server takes no key, but the client insists on one.
    apiKey: apiKey || "none",
    fetch: isLocal ? fetch : await proxiedFetch(timeoutMs),
    maxRetries: retries,
    timeout: timeoutMs,
  });
  return { client: client as unknown as OpenAI, limit: pLimit(concurrency) };
}
