// %% [markdown]
// # 00 · Tour: learning from rewards alone
//
// **How can a program improve when nobody tells it the right answer, only how well it did?**
//
// After this chapter you will be able to train a policy and watch it learn, derive the gradient that moves
// it, and compare settings without being fooled by a lucky run. On the way you meet the course's main tools.
//
// - **Needs:** no earlier chapter. TypeScript, derivatives and expected values.
// - **Time:** about 60 minutes with the exercises. The code runs in about a minute.
// - **Reading:** none beforehand. Afterwards, read section 2.8 of Sutton and Barto's
//   [_Reinforcement Learning: An Introduction_](http://incompleteideas.net/book/the-book-2nd.html), on
//   gradient bandits.
//
// Run each cell with <kbd>Shift</kbd>+<kbd>Enter</kbd>. The first loads the course's library, and says where
// tensors will run.

// %%
import { setTimeout as pause } from "node:timers/promises";
import { bandit, softmax, sweep, TablePolicy, tf, train } from "agentic-rl-course";
import { mean, meanInterval, pairedInterval, range, ready, sum } from "agentic-rl-course";
import {
  intervalPlot,
  linePlot,
  livePlot,
  showPlot,
  showTable,
  toDataFrame,
} from "agentic-rl-course";
import { check, claim, passingAnswer, Random, revealSolution } from "agentic-rl-course";
import { displayTranscripts, showDiagram, storedRun } from "agentic-rl-course";
import { searchAgentScores, trainSearchAgent } from "agentic-rl-course";

await ready();

// %% [markdown]
// ## 1. Where you are going
//
// This is an **agent**: a small language model, SmolLM2, that answers a question by searching a directory
// twice. It first imitated 32 worked examples. Then came **reinforcement learning**, or RL. It made six
// attempts, called **rollouts**, at each of 528 new questions, and each got only a **reward**: 1 for the right
// answer, and $0.5$ for each right search. (The second counts as right if it asks the right thing about
// whoever the first one found.) Here it is before RL and after, on two test questions that it never trained
// on. It writes one token, a word or a piece of one, at a time. The run is stored: making it live takes a
// download of 270 MB, and 4 to 8 minutes.

// %% tags=["experiment"]
const live = false; // Change this to true to train it yourself.
const agent = await storedRun("00-agent", {
  live,
  run: ({ small }) => trainSearchAgent({ seed: 3, small }),
});
displayTranscripts([4, 2].flatMap((problem) => agent.transcripts[problem - 1]));

// %% [markdown]
// Before RL, the stored agent takes an apprentice for a `client`, and so finds the wrong person's city. After
// RL it searches for the `student`. On the other question it was right already, but gave `child` a probability
// of only $0.27$, and now it is sure. (Problems 1 and 3 are stored too. It got both right from the start.)
// The plot has this run, "Seed 3", and three more with other random draws. Its curves lie below the test
// scores, because in training the model draws each token at random, and in a test it
// takes the likeliest.

// %% tags=["experiment"]
const agents = [...searchAgentScores(), agent];
const percent = (share: number): string => `${Math.round(100 * share)}%`;
const blockEnds = range(11).map((block) => 4 * (block + 1));

await showPlot(
  linePlot({
    title: "SmolLM2 learns to search: four runs",
    xLabel: "Update (each point is the mean of four)",
    yLabel: "Share of training rollouts that are right",
    series: agents.map(({ seed, before, after, curve }) => ({
      name: `Seed ${seed}: test score ${percent(before)} → ${percent(after)}`,
      x: blockEnds,
      y: blockEnds.map((end) => mean(curve.slice(end - 4, end))),
    })),
  }),
);
claim(
  "In every run, RL adds over 15 points on the 100 test questions.",
  agents.every(({ before, after }) => after - before > 0.15),
);

// %% [markdown]
// The line under the plot is a **claim**: whenever the text states an outcome, code tests it. You will build
// such an agent in lab 4. The rule that trained it fits in this chapter, so we start with the smallest task
// that needs it.
//
// ## 2. Watch something learn
//
// A **bandit** is a slot machine with several arms. Ours has four. Arm $a$ pays a reward $r = 1$ with chance
// $q_a$, and otherwise $r = 0$. We can see the chances below, but the learner cannot: it only pulls arms and
// sees what they pay. The machine is its **environment**, the choice of an arm is an action, and a rollout is
// a single pull.
//
// The learner's **policy** gives each arm a probability of being pulled. Training repeats one step, called an
// **update**: pull a few arms, then shift probability towards those that paid more than the rest.

// %%
const payChances = [0.2, 0.5, 0.6, 0.8];
const environment = bandit(payChances);

// %% tags=["experiment"]
const policy = new TablePolicy({ actions: 4 });
const chart = livePlot({
  title: "The policy finds the best arm",
  xLabel: "Update",
  yLabel: "Probability of being pulled",
});

await train({
  policy,
  environment,
  recipe: "dr-grpo", // The algorithm. Section 6 derives what it does on a bandit.
  optimizer: { learningRate: 0.05 },
  groupSize: 8, // Pulls in each update.
  updates: 150,
  seed: 0,
  async onUpdate({ update }) {
    // A policy chooses according to the state it is in. A bandit has only one, state 0.
    for (const [arm, probability] of policy.probabilities(0).entries())
      await chart.add(`Arm ${arm}, pays ${100 * payChances[arm]}%`, update, probability);
    await pause(40); // Slowed down so that you can watch.
  },
});
await chart.finish();

claim(
  "The best arm ends with more than 80% of the probability.",
  policy.probabilities(0)[3] > 0.8,
);

// %% [markdown]
// Nobody told it that arm 3 is best. Hover over the plot to read values, or drag to zoom.
//
// This toy is close to the real thing. The search agent is a policy whose arms are the things that it could
// write, and the same `train` function trained it.
//
// ## 3. How the notebook works
//
// Cells run in a **kernel**, a Node process or a browser's worker that remembers their variables. A cell shows
// the value of its last expression, and may `await` at the top level.

// %%
const bestChance = Math.max(...payChances);
({ bestChance, bestArm: payChances.indexOf(bestChance) });

// %% [markdown]
// A few things differ from a TypeScript file:
//
// - **Types are checked first.** A cell with a type error does not run at all. Try
//   `bestChance.toUpperCase()`.
// - **A cell that fails declares nothing**, not even the names above the line that failed. Mend it and run it
//   again.
// - **What counts is the order in which you ran cells**, not their order on the page. You may declare a
//   `const` again. When in doubt, choose _Kernel ▸ Restart Kernel and Run All Cells_.
// - **Await slow work**, such as `train`, `showPlot` and `check`, or the cell ends before it does. The ■
//   button stops any loop, and keeps what the cell had declared by then.
// - **The library loads once.** If you edit its source in a local install, run `npm run build` and restart the kernel.
//
// <kbd>Tab</kbd> completes a name, and <kbd>Shift</kbd>+<kbd>Tab</kbd> shows its type, or inside
// a call, what the function takes.
//
// ## 4. A policy is a list of numbers
//
// Our policy has one parameter $\theta_a$ for each arm, called its **logit**. Logits can be any real numbers.
// The **softmax** makes them positive and then scales them to add up to 1:
//
// $$\pi_\theta(a) = \frac{e^{\theta_a}}{\sum_{a'} e^{\theta_{a'}}}.$$
//
// For $\theta = (0, 0, 0, 1)$ the exponentials are $(1, 1, 1, 2.72)$. They add up to $5.72$, so
// $\pi_\theta = (0.175, 0.175, 0.175, 0.475)$. Adding one constant to every logit changes nothing, because it
// multiplies the top and the bottom alike. Only the differences between logits matter.
//
// ### Exercise 1: from logits to probabilities (5 minutes)
//
// Write the softmax yourself. It should work for logits as large as 1000 or as small as −1000. Then run the
// `check` cell, which tries many inputs and shows the smallest that fails, with anything you logged for it.
// Give it a wrong answer on purpose once, to see what it says.
//
// <details><summary>Hint 1</summary>
//
// `Math.exp(1000)` is `Infinity`, and `Infinity / Infinity` is `NaN`.
//
// </details>
// <details><summary>Hint 2</summary>
//
// You may subtract any constant from all the logits. Which one makes the largest exponential equal to 1?
//
// </details>

// %% nbgrader={"grade_id":"arm-probabilities","solution":true,"grade":false,"locked":false,"schema_version":3}
function armProbabilities(logits: number[]): number[] {
  // BEGIN SOLUTION
  const largest = Math.max(...logits);
  const weights = logits.map((logit) => Math.exp(logit - largest));
  const total = sum(weights);
  return weights.map((weight) => weight / total);
  // END SOLUTION
}

// %% nbgrader={"grade_id":"arm-probabilities-check","solution":false,"grade":true,"locked":true,"points":1,"schema_version":3}
await check("arm-probabilities", armProbabilities);

// %% [markdown]
// If you are stuck, `revealSolution` takes the same name as `check`. An experiment runs your answer once it
// passes, and a reference until then, so you can also skip an exercise and come back.

// %%
const showMe = false; // Change this to true.
if (showMe) revealSolution("arm-probabilities");

// %% [markdown]
// ## 5. Which way is up?
//
// We want the policy with the highest **expected reward**, which is each arm's pay weighted by how often it
// is pulled:
//
// $$J(\theta) = \sum_a \pi_\theta(a)\, q_a.$$
//
// The **policy gradient** $\nabla_\theta J$ lists how fast $J$ grows with each logit. To find it, start from
// $\log \pi_\theta(a) = \theta_a - \log (e^{\theta_0} + \dots + e^{\theta_3})$ and differentiate with respect
// to the logit of any arm $a'$:
//
// $$\frac{\partial \log \pi_\theta(a)}{\partial \theta_{a'}} = \mathbf{1}[a = a'] - \pi_\theta(a'), \tag{1}$$
//
// where $\mathbf{1}[a = a']$ is 1 for the same arm and 0 otherwise. This gradient of a log-probability,
// $\nabla_\theta \log \pi_\theta(a)$, is called the **score function**. It is the direction that makes $a$
// likelier. The chain rule gives $\partial \pi = \pi \, \partial \log \pi$, so
//
// $$\frac{\partial J}{\partial \theta_{a'}} = \sum_a \pi_\theta(a)\, q_a \big(\mathbf{1}[a = a'] - \pi_\theta(a')\big) = \pi_\theta(a')\,\big(q_{a'} - J\big). \tag{2}$$
//
// In words: **an arm's logit should rise if the arm pays more than the policy now earns, and fall if it pays
// less.** At the start every arm has probability $0.25$, so $J = 0.525$. Arm 3 gets
// $0.25 \times (0.8 - 0.525) \approx 0.069$, and arm 0 gets $0.25 \times (0.2 - 0.525) \approx -0.081$.
//
// Here is equation (2) as code. To test the algebra, we also nudge each logit and measure the slope of $J$.

// %%
const rewardOf = (probabilities: number[]): number =>
  sum(probabilities.map((p, arm) => p * payChances[arm]));

const theta = [0, 0, 0, 0];
const pi = softmax(theta);
const J = rewardOf(pi);

const slopes = range(4).map((arm) => {
  const nudged = theta.map((logit, other) => (other === arm ? logit + 1e-6 : logit));
  const formula = pi[arm] * (payChances[arm] - J);
  return {
    arm,
    pays: payChances[arm],
    formula,
    measured: (rewardOf(softmax(nudged)) - J) / 1e-6,
  };
});

showTable(slopes, { caption: "The gradient of J at the start" });
claim(
  "The formula matches the measured slopes.",
  slopes.every((row) => Math.abs(row.formula - row.measured) < 1e-5),
);

// %% [markdown]
// ### Tensors do the calculus for you
//
// Nobody differentiates a language model by hand. A **tensor** is an array of numbers with a **shape**, and
// TensorFlow.js (`tf`) can differentiate any function built from tensor operations. Arithmetic goes element
// by element, through methods such as `add` and `mul`. When two shapes differ, the smaller tensor is repeated
// to fit, which is called **broadcasting**:

// %%
const matrix = tf.tensor2d([
  [1, 2, 3],
  [4, 5, 6],
]); // Shape [2, 3].
const row = tf.tensor1d([1, 10, 100]); // Shape [3], used for both rows of the matrix.
matrix.mul(row);

// %% [markdown]
// `tf.grad(f)` turns a function that returns one number into a function that returns its gradient. By
// equation (1), the gradient of $\log \pi_\theta(3)$ at the start should be $0.75$ for arm 3, and $-0.25$ for
// the others.

// %%
const logProbOfArm3 = (logits: tf.Tensor): tf.Tensor =>
  tf.logSoftmax(logits).mul([0, 0, 0, 1]).sum();
const gradient = tf.tidy(() => tf.grad(logProbOfArm3)(tf.tensor1d(theta)));

claim(
  "tf.grad agrees with equation (1).",
  gradient.sub([-0.25, -0.25, -0.25, 0.75]).norm().dataSync()[0] < 1e-5,
);
gradient;

// %% [markdown]
// Tensors are not garbage-collected. `tf.tidy` frees all that are made inside it, except its result. The
// library and the checks do this for you, so you need it only in long loops of your own.
//
// ### Exercise 2: expected reward, with a gradient (5 minutes)
//
// Write $J(\theta)$ with tensor operations, and return a tensor that holds one number. The check compares its
// value, and also the gradient that `tf.grad` finds through your code.
//
// <details><summary>Hint 1</summary>
//
// You need `tf.softmax`, and two of the methods in `logProbOfArm3`.
//
// </details>
// <details><summary>Hint 2</summary>
//
// `arraySync()` turns a tensor into plain numbers. That helps with printing, but a gradient cannot pass
// through it.
//
// </details>

// %% nbgrader={"grade_id":"expected-reward","solution":true,"grade":false,"locked":false,"schema_version":3}
function expectedReward(logits: tf.Tensor1D, chances: tf.Tensor1D): tf.Tensor {
  // BEGIN SOLUTION
  return tf.softmax(logits).mul(chances).sum();
  // END SOLUTION
}

// %% nbgrader={"grade_id":"expected-reward-check","solution":false,"grade":true,"locked":true,"points":1,"schema_version":3}
await check("expected-reward", expectedReward);

// %% [markdown]
// ## 6. Climbing without knowing the chances
//
// Equation (2) needs $q_a$, which the learner does not have. But its middle form is an average over the arms,
// weighted by $\pi_\theta(a)$, and $q_a$ is itself the average of the reward. So the whole thing is an
// expectation over pulls:
//
// $$\nabla_\theta J = \mathbb{E}\big[\, r \; \nabla_\theta \log \pi_\theta(a) \,\big].$$
//
// An expectation can be estimated by sampling. Pull a **group** of $G$ arms $a_1, \dots, a_G$ from the
// policy, and see their rewards $r_1, \dots, r_G$. In place of each reward we use its **advantage**: how much
// better it was than the group's mean.
//
// $$A_i = r_i - \frac{1}{G} \sum_{j=1}^{G} r_j, \qquad \hat g = \frac{1}{G} \sum_{i=1}^{G} A_i \, \nabla_\theta \log \pi_\theta(a_i). \tag{3}$$
//
// Subtracting the mean usually makes the estimate less noisy. On average $\hat g$ still points along
// $\nabla_\theta J$, shortened by the factor $(G-1)/G$. Chapters 02 and 10 show why.
//
// Say that the starting policy pulls arms $(0, 1, 3, 3)$ and gets rewards $(0, 0, 1, 1)$. The advantages are
// $(-0.5, -0.5, 0.5, 0.5)$. For the logit of arm 3, equation (1) gives the four pulls
// $(-0.25, -0.25, 0.75, 0.75)$. Multiply each by its advantage, and
// $\hat g_3 = (0.125 + 0.125 + 0.375 + 0.375) / 4 = 0.25$. In all, $\hat g = (-0.125, -0.125, 0, 0.25)$. That
// is only roughly the direction in the table above, but over many small steps the errors tend to cancel. The
// diagram follows this update, with a step of $\hat g$ itself.

// %% tags=["diagram"]
await showDiagram(
  "One update: four pulls become advantages, which move probability from arms 0 and 1 to arm 3.",
  `digraph {
    rankdir=LR; node [shape=plain, style=solid]; ranksep=0.2
    before [label=<<table border="0" cellborder="1" cellspacing="0" cellpadding="4">
      <tr><td colspan="2" border="0"><b>Policy</b></td></tr>
      <tr><td>Arm</td><td>π</td></tr>
      ${range(4)
        .map((arm) => `<tr><td>${arm}</td><td bgcolor="2">0.25</td></tr>`)
        .join("")}
    </table>>]
    group [label=<<table border="0" cellborder="1" cellspacing="0" cellpadding="4">
      <tr><td colspan="3" border="0"><b>A group of rollouts</b></td></tr>
      <tr><td>Pulled</td><td>Reward</td><td>Advantage</td></tr>
      <tr><td>arm 0</td><td bgcolor="5">0</td><td bgcolor="1">−0.5</td></tr>
      <tr><td>arm 1</td><td bgcolor="5">0</td><td bgcolor="1">−0.5</td></tr>
      <tr><td>arm 3</td><td bgcolor="5">1</td><td bgcolor="3">+0.5</td></tr>
      <tr><td>arm 3</td><td bgcolor="5">1</td><td bgcolor="3">+0.5</td></tr>
    </table>>]
    after [label=<<table border="0" cellborder="1" cellspacing="0" cellpadding="4">
      <tr><td colspan="3" border="0"><b>The next policy</b></td></tr>
      <tr><td>Arm</td><td>Logit's step</td><td>π</td></tr>
      <tr><td>0</td><td bgcolor="1">−0.125</td><td bgcolor="2">0.22</td></tr>
      <tr><td>1</td><td bgcolor="1">−0.125</td><td bgcolor="2">0.22</td></tr>
      <tr><td>2</td><td>0</td><td bgcolor="2">0.25</td></tr>
      <tr><td>3</td><td bgcolor="3">+0.25</td><td bgcolor="2">0.32</td></tr>
    </table>>]
    before -> group [label=" sample  "]
    group -> after [label=" equation (3)  "]
  }`,
);

// %% [markdown]
// ### Exercise 3: a gradient from samples (10 minutes)
//
// Compute $\hat g$ from equations (1) and (3), with plain arrays. `arms[i]` and `advantages[i]` describe pull
// $i$. Return one number for each arm of the bandit. Do not assume that the advantages add up to zero.
//
// <details><summary>Hint 1</summary>
//
// There are two loops: an outer one over the logits $a'$, and an inner one over the pulls $i$.
//
// </details>
// <details><summary>Hint 2</summary>
//
// Entry $a'$ is the mean over $i$ of $A_i \, (\mathbf{1}[a_i = a'] - \pi_\theta(a'))$.
//
// </details>

// %% nbgrader={"grade_id":"sampled-gradient","solution":true,"grade":false,"locked":false,"schema_version":3}
function sampledGradient(
  probabilities: number[],
  arms: number[],
  advantages: number[],
): number[] {
  // BEGIN SOLUTION
  return probabilities.map((probability, other) =>
    mean(arms.map((arm, i) => advantages[i] * ((arm === other ? 1 : 0) - probability))),
  );
  // END SOLUTION
}

// %% nbgrader={"grade_id":"sampled-gradient-check","solution":false,"grade":true,"locked":true,"points":2,"schema_version":3}
await check("sampled-gradient", sampledGradient);

// %% [markdown]
// Exercises 1 and 3 make a whole RL algorithm. Here they learn the bandit, with no trainer behind them.
// `passingAnswer` says whose code runs, so come back once yours pass. The band around the curve is an
// interval for the mean, which section 7 explains.

// %% tags=["experiment"]
const { answer: probabilitiesOf } = await passingAnswer("arm-probabilities", armProbabilities);
const { answer: gradientOf, whose } = await passingAnswer("sampled-gradient", sampledGradient);

const byHand = range(20).map((seed) => {
  const random = new Random(seed);
  let logits = [0, 0, 0, 0];
  return range(200).map(() => {
    const probabilities = probabilitiesOf(logits);
    const arms = range(8).map(() => random.categorical(probabilities));
    const rewards = arms.map((arm) => Number(random.uniform() < payChances[arm]));
    const advantages = rewards.map((reward) => reward - mean(rewards));
    const step = gradientOf(probabilities, arms, advantages);
    logits = logits.map((logit, arm) => logit + step[arm]);
    return rewardOf(probabilities);
  });
});

const climb = range(200).map((update) => meanInterval(byHand.map((curve) => curve[update])));
await showPlot(
  linePlot({
    title: "Equation (3) alone: the mean of 20 runs, with a 95% band",
    xLabel: "Update",
    yLabel: "Expected reward J (the best is 0.8)",
    series: [{ name: `Gradient by ${whose}`, x: range(200), y: climb }],
  }),
);
claim("J rises from 0.525 to over 0.75, over the whole interval.", climb[199].low > 0.75);

// %% [markdown]
// ### Exercise 4: find the bug (10 minutes)
//
// Trainers leave the sum in equation (3) to `tf.grad`. They write a **loss** whose gradient is $-\hat g$, with
// the advantages held fixed, and an optimiser steps downhill on it:
//
// $$L(\theta) = -\frac{1}{G} \sum_{i=1}^{G} A_i \log \pi_\theta(a_i).$$
//
// The function below has the right types, and runs without complaint. A policy trained with it never learns
// anything. Find out why, and mend it.
//
// <details><summary>Hint 1</summary>
//
// Log the `shape` of every tensor, including the product in the last line, and run the check.
//
// </details>
// <details><summary>Hint 2</summary>
//
// Broadcasting shape `[G, 1]` against shape `[G]` gives `[G, G]`: every pull is paired with every advantage.
// In training, advantages add up to zero, so what is the mean of all those pairs?
//
// </details>

// %% nbgrader={"grade_id":"policy-loss","solution":true,"grade":false,"locked":false,"schema_version":3}
function policyLoss(logits: tf.Tensor1D, arms: number[], advantages: number[]): tf.Tensor {
  // One row for each pull, with a 1 in the column of its arm. Multiplying this matrix by a column of
  // numbers picks one out for each pull. In reshape, -1 stands for "as many as there are".
  const pulled = tf.oneHot(arms, logits.size).toFloat();
  // BEGIN SOLUTION
  const logProbs = pulled.matMul(tf.logSoftmax(logits).reshape([-1, 1])).reshape([-1]);
  return logProbs.mul(advantages).mean().neg();
  // END SOLUTION
  // BEGIN STARTER
  // const logProbs = pulled.matMul(tf.logSoftmax(logits).reshape([-1, 1]));
  // return logProbs.mul(advantages).mean().neg();
  // END STARTER
}

// %% nbgrader={"grade_id":"policy-loss-check","solution":false,"grade":true,"locked":true,"points":2,"schema_version":3}
await check("policy-loss", policyLoss);

// %% [markdown]
// ## 7. Experiment: is a bigger step better?
//
// You have now built the gradient that `train` used in section 2. Its optimiser, Adam, moves each logit by up
// to about the **learning rate** at each update. We will compare rates of 0.01, 0.1 and 2.
//
// A run depends on its **seed**, the number that fixes all its random draws, so one run proves little. Each
// rate gets the same 30 seeds and the same budget, 60 updates of 4 pulls. The groups are small on purpose, to
// make luck easy to see. Since we know the chances, we can record the exact $J$ after every update.
//
// **Predict first.** Which rate is ahead after 5 updates? Which is ahead after 60? Will any run end up sure
// of the wrong arm?

// %% tags=["experiment"]
const updates = 60;

const runs = await sweep({
  task: "Learning rates",
  // The "arms" of an experiment are the settings that it compares, not the bandit's.
  arms: { "Rate 0.01": 0.01, "Rate 0.1": 0.1, "Rate 2": 2 },
  seeds: 30,
  async run(learningRate, seed) {
    const policy = new TablePolicy({ actions: 4 });
    const curve = [rewardOf(policy.probabilities(0))];
    await train({
      policy,
      environment,
      recipe: "dr-grpo",
      optimizer: { learningRate },
      groupSize: 4,
      groupsPerUpdate: 1,
      updates,
      seed,
      onUpdate: () => void curve.push(rewardOf(policy.probabilities(0))),
    });
    return { curve, onBestArm: policy.probabilities(0)[3] };
  },
});

/** Every seed's expected reward after so many updates. */
const rewardsAt = (rate: string, update: number): number[] =>
  runs[rate].map(({ curve }) => curve[update]);

// %% [markdown]
// Each line below is a mean over the $n = 30$ seeds. Its band is a **95% confidence interval**,
// $\text{mean} \pm 2.05 \operatorname{sd} / \sqrt{n}$, where $\operatorname{sd}$ is the standard deviation
// between seeds. The factor comes from Student's t distribution, and is larger for fewer seeds. Such an
// interval covers the mean over all possible seeds in about 19 experiments out of 20. It does not say where
// single runs fall. A claim that holds "over the whole interval" is true even at the interval's less
// favourable end.

// %% tags=["experiment"]
await showPlot(
  linePlot({
    title: "Expected reward: mean of 30 seeds, with 95% intervals",
    xLabel: "Update",
    yLabel: "Expected reward J (the best is 0.8)",
    series: Object.keys(runs).map((name) => {
      const x = range(updates + 1);
      return { name, x, y: x.map((update) => meanInterval(rewardsAt(name, update))) };
    }),
  }),
);

const lateRise = mean(rewardsAt("Rate 2", updates)) - mean(rewardsAt("Rate 2", 20));
claim("After update 20, the mean for rate 2 rises by less than 0.03.", lateRise < 0.03);

// %% [markdown]
// The largest rate sprints and then stalls. A mean can hide how that happens, so look at the runs themselves.
// `toDataFrame` turns rows into a [danfo.js](https://danfo.jsdata.org) table that you can group, filter and
// sort.

// %% tags=["experiment"]
const endings = Object.entries(runs).flatMap(([rate, results]) =>
  results.map(({ curve, onBestArm }) => ({
    rate,
    reward: curve[updates],
    solved: Number(onBestArm > 0.99),
    stuck: Number(onBestArm < 0.01),
  })),
);

showTable(
  toDataFrame(endings)
    .groupby(["rate"])
    .agg({ reward: ["mean", "min", "max"], solved: "sum", stuck: "sum" }),
  {
    caption:
      "How the runs ended. The best arm has over 99% when solved, and under 1% when stuck.",
  },
);

const count = (rate: string, ending: "solved" | "stuck"): number =>
  sum(endings.filter((run) => run.rate === rate).map((run) => run[ending]));
claim("Rate 2 solves the bandit on at least 10 seeds.", count("Rate 2", "solved") >= 10);
claim("Rate 2 gets stuck on at least 5 seeds.", count("Rate 2", "stuck") >= 5);
claim("Rate 0.1 never gets stuck.", count("Rate 0.1", "stuck") === 0);

// %% [markdown]
// Rate 2 is a gamble. A few lucky pulls can make it nearly certain of a poor arm, and equation (2) shows why
// it then stays there: the best arm's gradient is multiplied by that arm's own probability. **A policy cannot
// learn about what it has stopped trying.** Language models suffer from this too, and chapter 18 returns to
// it as entropy collapse.
//
// To compare two settings, subtract their results seed by seed, and put an interval around those **paired
// differences**. If it includes zero, the experiment has not told the two apart.

// %% tags=["experiment"]
const gain = (a: string, b: string, update: number) =>
  pairedInterval(rewardsAt(a, update), rewardsAt(b, update));
const gains = {
  "0.1 minus 0.01, at the end": gain("Rate 0.1", "Rate 0.01", updates),
  "0.1 minus 2, after 5 updates": gain("Rate 0.1", "Rate 2", 5),
  "0.1 minus 2, at the end": gain("Rate 0.1", "Rate 2", updates),
};
const intervals = Object.values(gains);

await showPlot(
  intervalPlot({
    title: "Differences between learning rates, with 95% intervals",
    valueLabel: "Difference in expected reward (right of zero favours 0.1)",
    categories: Object.keys(gains),
    series: [{ name: "Difference", values: intervals }],
    reference: 0,
  }),
);

const [overSlow, early, late] = intervals;
claim(
  "Rate 0.1 ends more than 0.1 above rate 0.01, over the whole interval.",
  overSlow.low > 0.1,
);
claim("On average, rate 2 is more than 0.03 ahead after 5 updates.", early.mean < -0.03);
claim("On average, rate 2 is more than 0.02 behind at the end.", late.mean > 0.02);
claim(
  "Both intervals that involve rate 2 are over twice as wide as the other.",
  Math.min(early.standardError, late.standardError) > 2 * overSlow.standardError,
);

// %% [markdown]
// Notice how wide the two intervals that involve rate 2 are, even with 30 seeds. Had we stopped after 5
// updates, or run a single seed, we could easily have recommended it.
//
// ## What this does not show
//
// - **That 0.1 is a good rate elsewhere.** It suits this bandit and this budget. Here each parameter is one
//   logit; in a neural network each parameter, or weight, moves many, and useful rates are far smaller.
// - **That the search agent needs RL.** Its task is generated, so more worked examples could teach it too. Its
//   test questions have new names and directories, but the wordings that it trained on.
// - **How to assign credit.** A pull is rewarded at once. An agent takes many actions before it is rewarded,
//   and must work out which of them mattered. That starts in chapter 01.
// - **How to measure a real policy.** We computed $J$ exactly. Usually it must be estimated on test problems,
//   which adds a second source of noise.
//
// ## Symbols to keep
//
// | Symbol | Meaning throughout the course |
// |:--|:--|
// | $\theta$, $\pi_\theta$ | The parameters, and the policy that they define |
// | $a$, $r$ | An action, and a reward |
// | $J$, $L$ | The expected reward, which we raise, and the loss, which the optimiser lowers |
// | $A$ | An advantage: how much better an action did than expected |
// | $G$ | The size of a group: the number of rollouts on one problem |
//
// ## Written question (10 minutes)
//
// A colleague trains once with rate 2 and once with rate 0.1, on the same seed. Rate 2 ends higher, so they
// recommend it, and add that any run that looks stuck just needs more updates. In about 150 words, say what
// is wrong with each statement. Use equation (3) for the second, and describe the evidence that you would ask
// for.
//
// Double-click the next cell to write in it. Afterwards, `revealSolution("one-lucky-run")` shows a model
// answer.

// %% [markdown] nbgrader={"grade_id":"one-lucky-run","solution":true,"grade":true,"locked":false,"points":3,"schema_version":3}
// BEGIN SOLUTION
// One seed is one draw from a wide distribution. Rate 2 often finds the best arm and then beats rate 0.1 by a
// little, so the colleague's result is no surprise. But on many other seeds it settles on a worse arm and
// loses by a lot, which one run cannot reveal.
//
// More updates hardly help. A stuck policy pulls the same arm $G$ times, so every pull has the same
// $\nabla_\theta \log \pi_\theta(a_i)$. It factors out of equation (3), leaving the sum of the advantages,
// which is zero. Nothing is learned until another arm is pulled, and its probability is now tiny.
//
// I would ask for both rates on the same few dozen seeds, chosen in advance, with equal numbers of pulls; an
// interval for the paired difference at the end; and the share of runs that got stuck.
//
// _Marks: one for the variation between seeds, one for the zero gradient, and one for a paired comparison
// with an interval._
// END SOLUTION

// %% [markdown]
// Back to the [course map](course-map.ipynb).
