// The backward pass that frees as it goes, against tfjs's own.
import fc from "fast-check";
import { expect, test } from "vitest";
import { ready, tf } from "../../src/runtime/backend.js";
import { range } from "../../src/runtime/collections.js";
import { Random } from "../../src/runtime/random.js";
import { lossAndGradients } from "../../src/runtime/tape.js";

await ready();

// Those that hand on their upstream gradient, or their input, are where freeing early would go wrong.
const operations = [
  (a, b) => a.add(b),
  (a, b) => a.sub(b),
  (a, b) => a.mul(b),
  (a, b) => a.matMul(b),
  (a, b) => tf.addN([a, b, a]),
  (a, b) => tf.split(tf.concat([a, b]), 2)[1],
  (a, b) => a.add(b.mean(0)),
  (a) => a.tanh(),
  (a) => a.clone(),
  (a) => a.reshape([4]).reshape([2, 2]),
];
const step = fc.tuple(fc.constantFrom(...operations), fc.nat(), fc.nat());

test("random programs get the gradients of tf.variableGrads, and leave no tensor behind", () => {
  const property = fc.property(fc.array(step, { maxLength: 8 }), fc.nat(), (program, seed) => {
    const random = new Random(seed);
    const draw = () => range(2).map(() => range(2).map(() => random.normal(0, 0.5)));
    const variables = range(3).map(() => tf.tidy(() => tf.variable(tf.tensor(draw()))));
    const computeLoss = () => {
      const values = [...variables];
      for (const [operation, a, b] of program)
        values.push(operation(values[a % values.length], values[b % values.length]));
      return values.at(-1).sum().add(values.at(-2).square().sum());
    };

    const before = tf.memory().numTensors;
    const { loss, gradients } = lossAndGradients(computeLoss, variables);
    const { value, grads } = tf.variableGrads(computeLoss, variables);
    const expected = [value, ...variables.map(({ name }) => grads[name])];
    [loss, ...gradients].forEach((found, index) => {
      if (!expected[index]) return expect(found).toBeUndefined();
      const near = [...expected[index].dataSync()].map((number) => expect.closeTo(number, 4));
      expect([...found.dataSync()]).toEqual(near);
    });
    tf.dispose([loss, gradients.filter(Boolean), expected.filter(Boolean)]);
    expect(tf.memory().numTensors).toBe(before);
    tf.dispose(variables);
  });
  fc.assert(property, { seed: 0, numRuns: 300 });
});
