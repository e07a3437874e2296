// One seed: the warm start, a score, RL, and a score again. Each stage is saved as it goes, so a killed run goes on.
import { z } from "zod";
import type { RunReply } from "../../ablation/runs.js";
import { RunStore } from "../../ablation/store.js";
import { SweepStore } from "../../ablation/sweep-store.js";
import { conversationDemonstration } from "../../agents/demonstration.js";
import { agentEnvironment } from "../../agents/environment.js";
import { progressBar } from "../../display/progress.js";
import { type Transcript, transcriptSchema, transcriptsOf } from "../../display/transcript.js";
import { exists, removeFolder } from "../../host/files.js";
import { join } from "../../host/paths.js";
import { InputError } from "../../io/errors.js";
import { messageWithPlace } from "../../io/user-code.js";
import { changedSettings, digestOf } from "../../io/run-identity.js";
import { loadAdapter, saveAdapter } from "../../lm/files/peft.js";
import { Adapter } from "../../lm/lora.js";
import type { ChatTokenizer, LanguageModel } from "../../lm/model.js";
import { LanguagePolicy, type Tokens } from "../../lm/policy.js";
import { imitate } from "../../methods/imitation.js";
import type { Policy } from "../../policies/policy.js";
import { hasVariance } from "../../rl/advantages.js";
import { needsCritic, needsReference } from "../../rl/recipe.js";
import { resolveRecipe } from "../../rl/recipes.js";
import { totalReward } from "../../rl/trajectory.js";
import { tf } from "../../runtime/backend.js";
import { train } from "../../train/train.js";
import { episodeSchema, evaluate, missingScoreWarnings } from "./evaluate.js";
import {
  type AgentJob,
  type AgentPlan,
  type AgentRequest,
  demonstrationsOf,
  jobOf,
  planAgent,
} from "./plan.js";

const seedSchema = z.object({
  status: z.literal("finished"),
  /** Wall-clock time, added up over the processes that worked on it. */
  seconds: z.number(),
  /** One episode a held-out problem. `arl eval` has only `after`. */
  before: z.array(episodeSchema),
  after: z.array(episodeSchema),
  history: z.array(z.record(z.string(), z.number())),
  /** The last group in training whose rewards differed. */
  group: z.array(transcriptSchema),
});
export type SeedRun = z.output<typeof seedSchema>;

const outcomeSchema = z.union([seedSchema, z.object({ status: z.literal("error"), error: z.string() })]);
export type SeedOutcome = z.output<typeof outcomeSchema>;

export interface AgentOrder {
  kind: "agent";
  job: AgentJob;
  request: AgentRequest;
  out: string;
}

type Model = LanguageModel<ChatTokenizer>;

export const storeIn = (out: string): SweepStore<SeedOutcome> => new SweepStore(out, outcomeSchema);

/** A run's own folder is named by its identity, so a checkpoint is never taken up by another run. */
export function folderOf(out: string, job: AgentJob): string {
  return join(out, "runs", digestOf(job) ?? `seed-${job.seed}`);
}

/** For a worker, which has nobody to throw to. */
export async function runAndStoreAgent(order: AgentOrder): Promise<RunReply<SeedOutcome>> {
  const failure = (error: unknown): SeedOutcome => ({ status: "error", error: messageWithPlace(error) });
  return keep(order, await runAgent(order).catch(failure));
}

/** Stores the outcome. Once a finished one is safe, its checkpoint is no longer needed. */
export async function keep({ job, out }: AgentOrder, outcome: SeedOutcome): Promise<RunReply<SeedOutcome>> {
  const reply = await storeIn(out).reply(job, outcome);
  if (outcome.status === "finished" && !reply.unsaved) removeFolder(join(folderOf(out, job), "unfinished"));
  return reply;
}

export async function runAgent({ job, request, out }: AgentOrder): Promise<SeedRun> {
  const startedAt = performance.now();
  const { seed } = job;
  const plan = await planAgent(request);
  const [changed] = changedSettings((await jobOf(plan, seed)).config, job.config);
  if (changed) throw new InputError(`The ${changed} changed after this run was planned. Start it again.`);

  const folder = folderOf(out, job);
  const unfinished = join(folder, "unfinished");
  const stages = new RunStore(unfinished, seedSchema);
  const stored = await stages.load(job);
  if (!stored) removeFolder(folder);
  const run: SeedRun = stored ?? {
    status: "finished",
    seconds: 0,
    before: [],
    after: [],
    history: [],
    group: [],
  };
  const earlierSeconds = run.seconds;
  const save = async (): Promise<void> => {
    run.seconds = earlierSeconds + (performance.now() - startedAt) / 1000;
    await stages.save(job, run);
  };

  const model = await plan.outline.load(plan.settings.precision);
  let adapter: Adapter | undefined;
  try {
    if (plan.evaluation) {
      if (plan.evaluation.adapter !== undefined) adapter = loadAdapter(model, plan.evaluation.adapter);
      await evaluate(plan, model, { adapter, label: "Scoring", episodes: run.after, save });
    } else {
      const start = plan.task.demonstrations && join(unfinished, "warm-start");
      await save();
      if (start && !exists(join(start, "adapter_config.json"))) await warmStart(plan, model, seed, start);
      adapter = start ? loadAdapter(model, start) : newAdapter(plan, seed);
      // A new adapter changes nothing, and the model is quicker without it.
      const before = { adapter: start ? adapter : undefined, episodes: run.before };
      await evaluate(plan, model, { ...before, label: `Seed ${seed}, before`, save });
      // A misspelt name is better heard of now than after training.
      for (const warning of missingScoreWarnings(run.before, plan.task.score))
        console.warn(`Before training: ${warning}`);
      const checkpoint = join(unfinished, "checkpoint.safetensors");
      run.history = await reinforce(plan, model, adapter, {
        seed,
        start,
        checkpoint,
        onUpdate(group) {
          run.group = group ?? run.group;
          return save();
        },
      });
      await evaluate(plan, model, { adapter, label: `Seed ${seed}, after`, episodes: run.after, save });
      await saveAdapter(model, adapter, join(folder, "adapter"));
    }
    await save();
    return run;
  } finally {
    adapter?.dispose();
    model.dispose();
  }
}

function newAdapter({ outline, settings }: AgentPlan, seed: number): Adapter {
  return new Adapter(outline.config, { rank: settings.rank, seed });
}

/** Imitates the task's demonstrations, and saves the adapter in `folder`. */
async function warmStart(plan: AgentPlan, model: Model, seed: number, folder: string): Promise<void> {
  const { epochs, batchSize, learningRate } = plan.settings.warmStart!;
  const demonstrations = demonstrationsOf(plan.task, seed).map((each) =>
    conversationDemonstration(model.tokenizer, each),
  );
  const adapter = newAdapter(plan, seed);
  const student = new LanguagePolicy(model, { adapter });
  const progress = progressBar(`Seed ${seed}, warm start`, epochs * demonstrations.length);
  const policy: Policy<Tokens> = {
    variables: student.variables,
    sample: student.sample.bind(student),
    score(batch) {
      progress.advance(batch.length);
      return student.score(batch);
    },
  };
  try {
    // At a constant rate the policy ends leaning towards its last batch, and never tries the other moves.
    const optimizer = { learningRate, schedule: "linear" } as const;
    await imitate({ policy, demonstrations, epochs, batchSize, optimizer, seed });
    await saveAdapter(model, adapter, folder);
  } finally {
    progress.finish();
    adapter.dispose();
  }
}

/** Trains the adapter in place. `start` is the warm start's folder, if there was one. */
async function reinforce(
  { task, split, settings }: AgentPlan,
  model: Model,
  adapter: Adapter,
  {
    seed,
    start,
    checkpoint,
    onUpdate,
  }: { seed: number; start?: string; checkpoint: string; onUpdate: (group?: Transcript[]) => Promise<void> },
): Promise<SeedRun["history"]> {
  const { steps, groups, groupSize, microbatchSize, learningRate, schedule, warmup, maxTokens } = settings;
  const recipe = resolveRecipe(settings.recipe);
  const policy = new LanguagePolicy(model, { adapter, critic: needsCritic(recipe) ? { seed } : undefined });
  // A KL term pulls towards the warm start, and not towards the model that had yet to learn the task's form.
  const reference = start && needsReference(recipe) ? loadAdapter(model, start) : undefined;
  const progress = progressBar(`Seed ${seed}, training`, steps);
  let shown = 0;
  try {
    const history = await train({
      policy,
      reference: reference && new LanguagePolicy(model, { adapter: reference }),
      environment: agentEnvironment(model, task.agent, { problem: split.train(seed), maxTokens }),
      recipe,
      optimizer: { learningRate, schedule, warmup },
      updates: steps,
      groupSize,
      groupsPerUpdate: groups,
      microbatchSize,
      skipSilent: true,
      seed,
      checkpoint: { path: checkpoint },
      async onUpdate({ update, reward }, sampled) {
        progress.advance(update - shown, `reward ${reward.toFixed(2)}`);
        shown = update;
        const telling = sampled.find((group) => hasVariance(group.map(totalReward)))?.[0].group;
        const batch = telling === undefined ? undefined : transcriptsOf(sampled, model.tokenizer, { recipe });
        await onUpdate(batch?.filter(({ group }) => group === telling));
      },
    });
    progress.advance(steps - shown);
    return history.map((record) =>
      Object.fromEntries(Object.entries(record).filter(([, value]) => Number.isFinite(value))),
    );
  } finally {
    progress.finish();
    reference?.dispose();
    tf.dispose(policy.variables.slice(adapter.variables.length));
  }
}
