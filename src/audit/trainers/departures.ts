// Which named recipe is another one nearest to, and where do the two differ?
import { isDeepStrictEqual } from "../../host/values.js";
import { isObject } from "../../io/json-records.js";
import type { Recipe } from "../../rl/recipe.js";
import { type RecipeName, recipes } from "../../rl/recipes.js";
import { sum } from "../../stats/describe.js";

export interface Departure {
  /** Such as "aggregation", or "surrogate.high". */
  axis: string;
  configured: unknown;
  paper: unknown;
}

/** Epochs and minibatches are a run's schedule, and do not make it another algorithm. */
const axes = ["advantage", "surrogate", "aggregation", "kl", "groups", "whiten", "entropyWeight"] as const;

/** In a tie, the earlier one is named. */
const candidates = [
  "grpo",
  "trl-grpo",
  "dapo",
  "dr-grpo",
  "rloo",
  "gspo",
  "sapo",
  "cispo",
  "ppo",
  "reinforce",
] as const;

/** What a difference counts for, if not 1. The surrogate and the advantage give an algorithm its name. */
const costs: Record<string, number> = {
  surrogate: 16,
  advantage: 8,
  "kl.estimator": 0.25,
  "kl.weight": 0.25,
  "advantage.epsilon": 0.1,
};

/** Where the library's recipe is its own choice, and so no evidence of what the paper did. */
const notFromPaper: Partial<Record<RecipeName, string[]>> = {
  ppo: ["whiten"],
  rloo: ["kl"],
  cispo: ["surrogate.high"],
};

export function nearestRecipe(recipe: Recipe): RecipeName {
  const distances = candidates.map((name) => sum(differences(recipe, recipes[name]).map(costOf)));
  return candidates[distances.indexOf(Math.min(...distances))];
}

function costOf({ axis, configured, paper }: Departure): number {
  // Trainers add PPO's clip to every algorithm, so it says little about which one this is.
  const isOnlyTheClip = [configured, paper].every((kind) => kind === "log-prob" || kind === "clipped-ratio");
  return isOnlyTheClip ? 2 : (costs[axis] ?? 1);
}

export function departuresFrom(paper: RecipeName, recipe: Recipe): Departure[] {
  const skipped = ["advantage.epsilon", ...(notFromPaper[paper] ?? [])];
  return differences(recipe, recipes[paper]).filter(({ axis }) => !skipped.includes(axis));
}

/** Two choices of one kind are compared field by field, and two of different kinds by their names. */
function differences(recipe: Recipe, other: Recipe): Departure[] {
  const nameOf = (choice: unknown): unknown => (isObject(choice) ? (choice.kind ?? choice) : choice);
  return axes
    .flatMap((axis): Departure[] => {
      const [ours, theirs]: unknown[] = [recipe[axis], other[axis]];
      if (!isObject(ours) || !isObject(theirs) || ours.kind !== theirs.kind)
        return [{ axis, configured: nameOf(ours), paper: nameOf(theirs) }];
      return Object.keys(theirs).map((field) => ({
        axis: `${axis}.${field}`,
        configured: ours[field],
        paper: theirs[field],
      }));
    })
    .filter(({ configured, paper }) => !isDeepStrictEqual(configured, paper));
}
