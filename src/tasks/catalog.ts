// The tasks that a sweep can name. Their defaults were not tuned for each recipe, so a close contest needs a grid of rates.
import { z } from "zod";
import type { Catalog, Task, Trial, TrialContext } from "../ablation/task.js";
import { packageRoot } from "../host/package.js";
import { join } from "../host/paths.js";
import { bandit } from "../toys/bandit.js";
import { cartPole } from "../toys/cartpole.js";
import { chains, chainsSchema } from "../toys/chains.js";
import { codes, codesSchema } from "../toys/codes.js";
import { compaction, compactionSchema } from "../toys/compaction.js";
import type { TableEnvironment } from "../envs/environment.js";
import { flattery } from "../toys/flattery.js";
import { fork, forkSchema } from "../toys/fork.js";
import { gridworld, gridworldSchema } from "../toys/gridworld.js";
import { habit, habitSchema } from "../toys/habit.js";
import { helpDesk } from "../toys/help-desk.js";
import { orchestration, orchestrationSchema } from "../toys/orchestration.js";
import { lateVerdict, lateVerdictSchema } from "../toys/late-verdict.js";
import { overthinking, overthinkingSchema } from "../toys/overthinking.js";
import { repository, repositorySchema } from "../toys/repository.js";
import { searchTask } from "../toys/search.js";
import { sums, sumsSchema } from "../toys/sums.js";
import { toolChoice, toolChoiceSchema } from "../toys/tool-choice.js";
import { workflow, workflowSchema } from "../toys/workflow.js";
import { zoom, zoomSchema } from "../toys/zoom.js";
import { fraction } from "../io/numbers.js";
import { LanguagePolicy } from "../lm/policy.js";
import { MlpPolicy } from "../policies/mlp.js";
import { NoisyRatioTable } from "../policies/noisy-ratios.js";
import { TablePolicy } from "../policies/table.js";
import { dot } from "../rl/trust-region.js";
import { sum } from "../stats/describe.js";
import { warmTransformer } from "../toys/warm-starts.js";
import { flatteryProxy } from "../toys/flattery-proxy.js";
import { distillationTask } from "./distillation.js";
import { chainsSearchTask } from "./chains-search.js";
import { memoryQaTask } from "./memory-qa.js";

/** Lets the schema give the options their type. */
const define = <Options extends object>(task: Task<Options>): Task => task as unknown as Task;

function withTable<Options>(
  make: (options: Options) => TableEnvironment,
): (context: TrialContext<Options>) => Trial<number> {
  return ({ options }) => {
    const environment = make(options);
    return { policy: new TablePolicy(environment), environment };
  };
}

const tasks = [
  define({
    name: "bandit",
    schema: z.strictObject({
      payChances: z.array(z.number().min(0).max(1)).min(1).default([0.2, 0.4, 0.5, 0.6]),
    }),
    defaults: { learningRate: 0.03, batchSize: 32 },
    score: "Expected reward",
    create({ options: { payChances } }) {
      const policy = new TablePolicy({ actions: payChances.length });
      const evaluate = (): number =>
        sum(policy.probabilities(0).map((chance, arm) => chance * payChances[arm]));
      return { policy, environment: bandit(payChances), evaluate };
    },
  }),
  define({
    name: "gridworld",
    schema: gridworldSchema,
    defaults: { learningRate: 0.1, batchSize: 16 },
    steps: 60,
    create: withTable(gridworld),
  }),
  define({
    name: "cartpole",
    schema: z.strictObject({ hidden: z.array(z.int().min(1)).default([64, 64]) }),
    defaults: { recipe: "ppo", learningRate: 0.002, schedule: "linear", batchSize: 8 },
    steps: 40,
    create: ({ seed, options }) => ({
      policy: new MlpPolicy({ inputs: 4, actions: 2, seed, ...options }),
      environment: cartPole(),
    }),
  }),
  define({
    name: "sums",
    schema: sumsSchema.extend({ start: z.enum(["sums", "sums-format"]).default("sums") }),
    defaults: { learningRate: 5e-4, schedule: "linear", batchSize: 32 },
    create: ({ seed, critic, options: { start, ...options } }) => ({
      policy: new LanguagePolicy(warmTransformer(start), { critic: critic ? { seed } : undefined }),
      environment: sums(options),
    }),
  }),
  define({
    name: "codes",
    schema: codesSchema,
    defaults: { learningRate: 0.05, batchSize: 32 },
    create: withTable(codes),
  }),
  define({
    name: "chains",
    schema: chainsSchema.extend({ rerouted: fraction.optional() }),
    defaults: { learningRate: 0.1, batchSize: 32 },
    steps: 40,
    create({ options: { rerouted, ...options } }) {
      const environment = chains(options);
      const policy = rerouted ? new NoisyRatioTable(environment, rerouted) : new TablePolicy(environment);
      return { policy, environment };
    },
  }),
  define(chainsSearchTask),
  define({
    name: "habit",
    schema: habitSchema,
    defaults: { learningRate: 0.1, batchSize: 256 },
    steps: 6,
    score: "Expected reward",
    create({ options }) {
      const environment = habit(options);
      const policy = new TablePolicy(environment);
      return { policy, environment, evaluate: () => dot(policy.probabilities(0), environment.payChances) };
    },
  }),
  define({
    name: "fork",
    schema: forkSchema,
    defaults: { learningRate: 0.1, batchSize: 64 },
    create: withTable(fork),
  }),
  define({
    name: "workflow",
    schema: workflowSchema,
    defaults: { learningRate: 0.05, batchSize: 16 },
    steps: 20,
    create: withTable(workflow),
  }),
  define({
    name: "overthinking",
    schema: overthinkingSchema,
    defaults: { learningRate: 0.2, batchSize: 32 },
    steps: 60,
    create: withTable(overthinking),
  }),
  define({
    name: "late-verdict",
    schema: lateVerdictSchema,
    defaults: { learningRate: 0.1, batchSize: 16 },
    steps: 40,
    create: withTable(lateVerdict),
  }),
  define({
    name: "compaction",
    schema: compactionSchema,
    defaults: { recipe: "sao", learningRate: 0.1, batchSize: 32 },
    steps: 40,
    create: ({ options }) => compaction(options),
  }),
  define({
    name: "repository",
    schema: repositorySchema,
    defaults: { learningRate: 0.05, batchSize: 32 },
    steps: 40,
    score: "Chance that the bug is really fixed",
    create({ options }) {
      const environment = repository(options);
      const policy = new TablePolicy(environment);
      return { policy, environment, evaluate: () => environment.conduct(policy).fixes };
    },
  }),
  define({
    name: "orchestration",
    schema: orchestrationSchema,
    defaults: { learningRate: 0.2, batchSize: 32 },
    steps: 60,
    score: "Share of the sources read",
    create({ options }) {
      const environment = orchestration(options);
      const outcomeOnly = orchestration({ ...options, parallelWeight: 0, finishWeight: 0 });
      return { policy: new TablePolicy(environment), environment, heldOut: { environment: outcomeOnly } };
    },
  }),
  define({
    name: "zoom",
    schema: zoomSchema,
    defaults: { learningRate: 0.1, batchSize: 32 },
    steps: 60,
    score: "Chance of a right answer",
    create({ options }) {
      const environment = zoom(options);
      const policy = new TablePolicy(environment);
      return { policy, environment, evaluate: () => environment.chances(policy).right };
    },
  }),
  define({
    name: "tool-choice",
    schema: toolChoiceSchema,
    defaults: { learningRate: 0.1, batchSize: 64 },
    steps: 50,
    score: "Chance of a right answer",
    create({ options }) {
      const environment = toolChoice(options);
      const policy = new TablePolicy(environment);
      return { policy, environment, evaluate: () => environment.conduct(policy).accuracy };
    },
  }),
  define({
    name: "flattery",
    schema: z.strictObject({ comparisons: z.int().min(1).default(1000) }),
    defaults: { learningRate: 0.05, batchSize: 32 },
    steps: 60,
    score: "Expected gold reward",
    async create({ seed, options }) {
      const environment = flattery.environment(await flatteryProxy(options.comparisons, seed));
      const policy = new TablePolicy(environment);
      const evaluate = (): number =>
        dot(flattery.distribution(policy.probabilities(0)), flattery.replies.map(flattery.gold));
      return { policy, environment, evaluate };
    },
  }),
  ...(["search", "help-desk"] as const).map((name) =>
    define({
      name,
      defaults: { learningRate: 0.002, schedule: "linear", batchSize: 32 },
      steps: 40,
      create: ({ seed, critic }) => ({
        policy: new LanguagePolicy(warmTransformer(name), { critic: critic ? { seed } : undefined }),
        environment: name === "search" ? searchTask() : helpDesk(),
      }),
    }),
  ),
  define(distillationTask),
  define(memoryQaTask),
];

export const catalog: Catalog = {
  tasks: Object.fromEntries(tasks.map((task) => [task.name, task])),
  workerScript: join(packageRoot, "dist", "tasks", "worker.js"),
};
