import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bandit, recipes, TablePolicy, train } from "../../src/index.js";
import { readWeights } from "../../src/policies/weights.js";
import { scratchFolder } from "../fixtures/files.js";

async function run(options) {
  const policy = new TablePolicy({ actions: 3 });
  const optimizer = { learningRate: 0.2, schedule: "cosine" };
  const environment = bandit([0.2, 0.5, 0.8]);
  const history = await train({
    policy,
    environment,
    optimizer,
    updates: 8,
    groupSize: 2,
    seed: 0,
    ...options,
  });
  return { history, weights: readWeights(policy) };
}

const withBaseline = {
  advantage: { kind: "running-baseline" },
  surrogate: { kind: "log-prob" },
  aggregation: "sequence-sum",
};

const longRun = {
  ...recipes.grpo,
  kl: { ...recipes.grpo.kl, weight: 0.5, resetEvery: 3 },
  entropyControl: { target: 1.05, step: 0.1 },
};

test.each([
  { recipe: "grpo" },
  { recipe: "dapo" },
  { recipe: withBaseline },
  { recipe: longRun },
  { recipe: "prime" },
  { recipe: "grpo", asynchrony: { maxStaleness: 3 } },
])("stopped after every update, %j ends as it would have", async (settings) => {
  const checkpoint = { path: join(scratchFolder(), "new", "run.safetensors"), everySeconds: 0 };
  for (let update = 1; update <= 8; update++) {
    const onUpdate = (record) => Promise.reject(new Error(`Stopped at ${record.update}.`));
    await expect(run({ ...settings, checkpoint, onUpdate })).rejects.toThrow(`Stopped at ${update}.`);
  }
  expect(await run({ ...settings, checkpoint })).toEqual(await run(settings));
});

test("a checkpoint of another run, or a damaged one, is refused", async () => {
  const checkpoint = { path: join(scratchFolder(), "run.safetensors") };
  await run({ recipe: "grpo", checkpoint });
  await expect(run({ recipe: "grpo", checkpoint, seed: 1 })).rejects.toThrow(/other settings/);
  const bytes = readFileSync(checkpoint.path);
  bytes[bytes.length - 2] ^= 1;
  writeFileSync(checkpoint.path, bytes);
  await expect(run({ recipe: "grpo", checkpoint })).rejects.toThrow(
    /does not match its checksum\. Delete it/,
  );
  truncateSync(checkpoint.path, 100);
  await expect(run({ recipe: "grpo", checkpoint })).rejects.toThrow(/damaged or cut short/);
});

test("a loss that is not finite stops the run at that update, with the weights and the checkpoint from before it", async () => {
  const checkpoint = { path: join(scratchFolder(), "run.safetensors"), everySeconds: 0 };
  const policy = new TablePolicy({ actions: 3 });
  let [done, good, saved] = [0];
  const surrogate = ({ logProbs, advantages }) => ({ objective: logProbs.mul(done < 3 ? advantages : NaN) });
  const onUpdate = ({ update }) =>
    void ([done, good, saved] = [update, readWeights(policy), readFileSync(checkpoint.path)]);
  await expect(run({ policy, recipe: { ...recipes.grpo, surrogate }, checkpoint, onUpdate })).rejects.toThrow(
    /diverged at update 4\..*the loss is NaN/,
  );
  expect([readWeights(policy), readFileSync(checkpoint.path)]).toEqual([good, saved]);
});
