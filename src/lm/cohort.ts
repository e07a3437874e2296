// Runs that train adapters of one frozen model at the same time, and share its passes. With a few tokens each, a pass
// is mostly the reading of the weights, so sixteen runs cost little more than four.
import { nextTurn } from "../host/scheduling.js";
import { InputError } from "../io/errors.js";
import type { Choice, Objective, Policy, Sampler } from "../policies/policy.js";
import { sampleLogits } from "../policies/sampling.js";
import { actionSteps } from "../rl/trajectory.js";
import { tf } from "../runtime/backend.js";
import { groupBy, joined, range, splitByLengths } from "../runtime/collections.js";
import { flattened, gatherRows } from "../runtime/ops.js";
import { lossAndGradients } from "../runtime/tape.js";
import { type Context, KvCache } from "./kv-cache.js";
import { type Adapter, AdapterStack } from "./lora.js";
import type { LanguageModel } from "./model.js";
import { contextsOf, LanguagePolicy, readOnce, type Tokens } from "./policy.js";
import { skippingForced, tokenScores, unforced } from "./scores.js";

type Gradient = { loss: number; gradient: tf.Tensor };

/** The rollouts that began together. */
interface Round {
  cache: KvCache;
  open: number;
}

/** One run's rollout. Once it has begun, its adapter has this number in the round's stack. */
interface Seat {
  adapter: Adapter;
  round?: Round;
  number?: number;
}

type Waiting<Request, Result> = Request & { resolve(result: Result): void; reject(error: unknown): void };
type Asking = Waiting<{ seat: Seat; observations: readonly Tokens[] }, Float32Array[]>;
type Learning = Waiting<{ adapter: Adapter; objective: Objective<Tokens> }, Gradient>;

export class Cohort {
  private asking: Asking[] = [];
  private learning: Learning[] = [];
  private isServing = false;

  constructor(
    readonly model: LanguageModel,
    private readonly options: { recompute?: boolean } = {},
  ) {
    if (model.decoder.variables.length > 0)
      throw new InputError("A cohort shares a frozen model, and this one's weights can be trained.");
  }

  /** Give each to its own `train`, and await them all at once. Each run ends as it would have alone. */
  policy(adapter: Adapter): Policy<Tokens> {
    const alone = new LanguagePolicy(this.model, { adapter, recompute: this.options.recompute });
    return {
      variables: alone.variables,
      reference: alone.reference,
      sample: alone.sample.bind(alone),
      score: alone.score.bind(alone),
      openSampler: () => this.sampler({ adapter }, alone.openSampler()),
      sharedGradient: (objective) =>
        new Promise((resolve, reject) => {
          this.learning.push({ adapter, objective, resolve, reject });
          void this.serve();
        }),
    };
  }

  /** An agent's turns begin and end when they will, so those are sampled alone. */
  private sampler(seat: Seat, alone: Sampler<Tokens>): Sampler<Tokens> {
    return {
      sampleEach: (requests) => alone.sampleEach!(requests),
      sample: async (observations, random, sampling): Promise<Choice[]> => {
        const rows = await new Promise<Float32Array[]>((resolve, reject) => {
          this.asking.push({ seat, observations, resolve, reject });
          void this.serve();
        });
        return rows.map((logits) => sampleLogits(logits, random, sampling));
      },
      dispose() {
        alone.dispose();
        if (seat.round && --seat.round.open === 0) seat.round.cache.dispose();
      },
    };
  }

  /** Rollouts that are under way come first, then gradients, and then new rollouts. That keeps the runs in step. */
  private async serve(): Promise<void> {
    if (this.isServing) return;
    this.isServing = true;
    while (await this.gathered()) {
      const underWay = this.asking.filter(({ seat }) => seat.round);
      if (underWay.length > 0) {
        this.asking = this.asking.filter(({ seat }) => !seat.round);
        for (const some of groupBy(underWay, ({ seat }) => seat.round).values()) settle(some, nextLogits);
      } else if (this.learning.length > 0) {
        for (const some of alike(this.learning.splice(0), ({ adapter }) => adapter))
          settle(some, () => this.gradients(some));
      } else {
        for (const some of alike(this.asking, ({ seat }) => seat.adapter)) this.beginRound(some);
      }
    }
    this.isServing = false;
  }

  /** Waits until no more requests come, and says whether there are any. A run that is busy elsewhere is not waited for. */
  private async gathered(): Promise<boolean> {
    const waiting = (): number => this.asking.length + this.learning.length;
    for (let quiet = 0; quiet < 3;) {
      const before = waiting();
      await nextTurn();
      quiet = waiting() === before ? quiet + 1 : 0;
    }
    return waiting() > 0;
  }

  private beginRound(requests: readonly Asking[]): void {
    const stack = new AdapterStack(requests.map(({ seat }) => seat.adapter));
    const round = { cache: new KvCache(this.model, stack), open: requests.length };
    requests.forEach(({ seat }, number) => Object.assign(seat, { round, number }));
  }

  /** The sum of the runs' losses has, for each adapter, the gradient of its own. */
  private gradients(requests: readonly Learning[]): Gradient[] {
    const stack = new AdapterStack(requests.map(({ adapter }) => adapter));
    const steps = requests.map(({ objective }) => joined(objective.trajectories.map(actionSteps)));
    const contexts = steps.map((own, number) => contextsOf(unforced(own), number, number));
    const places = splitByLengths(
      range(joined(contexts).length),
      contexts.map(({ length }) => length),
    );
    const losses: number[] = [];
    const total = (): tf.Scalar => {
      const states = readOnce(this.model, joined(contexts), { ...this.options, adapter: stack });
      const each = requests.map(({ objective }, at) =>
        objective.lossOf(
          skippingForced(steps[at], (read) =>
            tokenScores(this.model.decoder, gatherRows(states, places[at]), read),
          ),
        ),
      );
      losses.push(...each.map((loss) => loss.dataSync()[0]));
      return each.reduce((a, b) => a.add(b));
    };
    const vectors = tf.tidy(() => {
      const variables = stack.members.map((member) => member.variables);
      const { gradients } = lossAndGradients(total, joined(variables));
      return variables.map((own) => {
        const parts = gradients
          .splice(0, own.length)
          .map((gradient, at) => gradient ?? tf.zerosLike(own[at]));
        const vector = flattened(parts);
        tf.dispose(parts);
        return vector;
      });
    });
    return vectors.map((gradient, at) => ({ loss: losses[at], gradient }));
  }
}

function nextLogits(requests: readonly Asking[]): Float32Array[][] {
  const contexts = requests.map(({ seat, observations }) =>
    observations.map((ids): Context => ({ ids, adapter: seat.number })),
  );
  const logits = requests[0].seat.round!.cache.nextLogits(joined(contexts));
  return splitByLengths(
    logits,
    contexts.map(({ length }) => length),
  );
}

/** Those whose adapters can be stacked. */
function alike<Request>(requests: readonly Request[], adapterOf: (request: Request) => Adapter): Request[][] {
  return [...groupBy(requests, (request) => JSON.stringify(adapterOf(request).settings)).values()];
}

function settle<Result, Request extends Waiting<object, Result>>(
  requests: readonly Request[],
  work: (requests: readonly Request[]) => Result[],
): void {
  try {
    work(requests).forEach((result, at) => requests[at].resolve(result));
  } catch (error) {
    for (const request of requests) request.reject(error);
  }
}
