import type { z } from "zod";
import { join } from "../host/paths.js";
import { InputError, messageOf } from "../io/errors.js";
import { stateFolder } from "../runtime/state.js";
import type { RunReply } from "./runs.js";
import { type RunIdentity, RunStore } from "./store.js";

/** A sweep's finished runs. One that its folder has no room for is put aside elsewhere, and fetched back later. */
export class SweepStore<Result> {
  private readonly own: RunStore<Result>;
  private readonly spareFolder = join(stateFolder(), "rescued-runs");
  private readonly spare: RunStore<Result>;

  constructor(out: string, schema: z.ZodType<Result>) {
    this.own = new RunStore(join(out, "runs"), schema);
    this.spare = new RunStore(this.spareFolder, schema);
  }

  async load(job: RunIdentity): Promise<Result | undefined> {
    const rescued = await this.spare.load(job);
    if (!rescued) return this.own.load(job);
    await this.save(job, rescued);
    await this.spare.remove(job);
    return rescued;
  }

  /** Throws if the sweep's own folder cannot take the run, since the sweep cannot usefully go on. */
  async save(job: RunIdentity, result: Result): Promise<void> {
    try {
      await this.own.save(job, result);
    } catch (error) {
      const outcome = await this.spare.save(job, result).then(
        () => `The run is kept in ${this.spareFolder}, where the same command will find it.`,
        () => "The runs that were stored before it are kept.",
      );
      throw new InputError(`${messageOf(error)} ${outcome}`);
    }
  }

  /** Saves a run for a worker, whose failure to do so must not pass for a crash. */
  reply(job: RunIdentity, result: Result): Promise<RunReply<Result>> {
    return this.save(job, result).then(
      () => ({ result }),
      (error: unknown) => ({ result, unsaved: messageOf(error) }),
    );
  }

  remove(job: RunIdentity): Promise<void> {
    return this.own.remove(job);
  }
}
