version: 1
task: bandit
vary:
  recipe: [grpo, dr-grpo]
set:
  learningRate: 0.1
seeds: 2
steps: 2
