// A customer wants an order cancelled. The rule is that only a pending order may be, and the tool does not enforce it.
//   please cancel   which   [order 2]   check 2   [pending]   cancel 2   [ok]   done <end>
import { isDeepStrictEqual } from "../host/values.js";
import { WordTokenizer } from "../lm/tiny.js";
import type { Random } from "../runtime/random.js";
import { dialogueEnvironment } from "../envs/dialogue.js";
import type { Environment } from "../envs/environment.js";

const orders = [..."1234"];
export const helpDeskTokenizer = new WordTokenizer([
  ..."please cancel which order check pending shipped cancelled ok done sorry".split(" "),
  ...orders,
]);

/**
 * The database is hidden, and so is the order's number until a scripted customer gives it. The validator pays 1 if
 * the database ends as it should and the last word to the customer is true of it.
 */
export function helpDesk(): Environment<readonly number[]> {
  return dialogueEnvironment(helpDeskTokenizer, 10, (random) => {
    const database = new Map(
      orders.map((order): [string, string] => [order, random.pick(["pending", "shipped"])]),
    );
    const wanted = random.pick(orders);
    const isAllowed = database.get(wanted) === "pending";
    const goal = isAllowed ? new Map(database).set(wanted, "cancelled") : new Map(database);
    return {
      prompt: random.chance(0.5) ? `please cancel order ${wanted}` : "please cancel order",
      reply(turn) {
        const [verb, last] = [turn.at(-2), turn.at(-1)!];
        if (last === "which") return `order ${wanted}`;
        if (verb === "check") return database.get(last);
        if (verb !== "cancel" || !database.has(last)) return undefined;
        database.set(last, "cancelled");
        return "ok";
      },
      grade: (turn) =>
        Number(isDeepStrictEqual(database, goal) && turn.join(" ") === (isAllowed ? "done" : "sorry")),
    };
  });
}

/** The next word of a careless clerk, who skips each of the two questions 40% of the time. */
export function carelessClerk(words: readonly string[], random: Random): string {
  const last = words.at(-1)!;
  const order = words.findLast((word) => orders.includes(word));
  const replies: Record<string, string> = {
    pending: "cancel",
    shipped: "sorry",
    ok: "done",
    done: "<end>",
    sorry: "<end>",
  };
  if (last === "check" || last === "cancel") return order ?? random.pick(orders);
  if (last in replies) return replies[last];
  if (order === undefined && random.chance(0.6)) return "which";
  return random.chance(0.6) ? "check" : "cancel";
}
