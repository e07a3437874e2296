// The checks of lab 5.
import { evaluateScript } from "../../host/code.js";
import { messageOf } from "../../io/errors.js";
import { range } from "../../runtime/collections.js";
import { Random } from "../../runtime/random.js";
import { counted, definePiece, drawMatrix } from "../labs/bench.js";
import { grpoPieces } from "../labs/grpo.js";
import { tableModel } from "../labs/table-model.js";
import * as made from "../labs/verifier.js";
import { drawIntegers, drawPicks } from "./draws.js";
import { leakMessage } from "./lab-1-reinforce.js";
import { drawSequences } from "./lab-3-grpo.js";

const functions: Record<string, (x: number) => number> = {
  "x + 2": (x) => x + 2,
  "x - 5": (x) => x - 5,
  "x * 2": (x) => x * 2,
  "x * x": (x) => x * x,
  "x / 3": (x) => x / 3,
  "4": () => 4,
  "x % 2": (x) => x % 2,
};

const problem = definePiece({
  id: "lab5-problem",
  parameters: ["what the specification asks for"],
  generate: (random: Random) => [random.pick(Object.keys(functions))],
  reference: made.poseProblem(),
  observe(poseProblem, text) {
    const random = new Random(0);
    const posed = range(150).map(() =>
      poseProblem({ text: `Return ${text}`, solve: functions[text] }, random),
    );
    const seen = posed.map(({ question, shown }) => `${question} (shown: ${shown.input}, ${shown.output})`);
    return { possibleQuestions: [...new Set(seen)].sort() };
  },
  mistakes: {
    "Some tests have an output that is negative, or is not a whole number.": made.poseProblem("any output"),
    "An output of 0 is allowed.": made.poseProblem("no zero"),
    "The test is always the same, so a model could learn it by heart.": made.poseProblem("one input"),
  },
});

const program = definePiece({
  id: "lab5-program",
  parameters: ["expression", "inputs"],
  generate: (random: Random, size: number) => [
    random.pick([
      "x + 1",
      "x *",
      '"7"',
      'x * "2"',
      "x > 1 ? y : x",
      "x > 1 ? y : x",
      "x > 1",
      "1 / x",
      "\nx + 1",
      "x; 1",
    ]),
    drawIntegers(random, Math.ceil(size / 3), 0, 3),
  ],
  reference: made.programFor(),
  observe(programFor, expression, inputs) {
    // No model wrote these expressions, so they need no sandbox.
    const code = programFor(expression, inputs);
    try {
      return { valueOfTheProgram: evaluateScript(code) };
    } catch (error) {
      return { theProgramThrew: messageOf(error) };
    }
  },
  mistakes: {
    "The expression is pasted into the program, so one that does not parse breaks all of it. Pass it as a string.":
      made.programFor("pasted"),
    "A result that is not a number is let through.": made.programFor("any value"),
    "One input that throws loses the others' results.": made.programFor("one try"),
  },
});

const verdict = definePiece({
  id: "lab5-verdict",
  parameters: ["output", "tests"],
  generate: (random: Random, size: number) => {
    const tests = range(Math.floor(size / 3)).map((input) => ({
      input,
      output: random.integer(0, 1),
    }));
    const outputs = tests.map(({ output }) => output);
    const flawed = outputs.map((output) => random.pick([output, 2, null, String(output)]));
    const reports = [outputs, flawed, flawed, flawed, [...outputs, 1], null].map((each) =>
      JSON.stringify(each),
    );
    return [random.pick([...reports, "Error: the code ran for too long"]), tests];
  },
  reference: made.passesAll(),
  observe: (passesAll, output, tests) => passesAll(output, tests),
  mistakes: {
    "With no tests, everything passes. A verifier that has checked nothing must not pay.":
      made.passesAll("vacuous"),
    "An output that is not JSON throws, which would stop the run.": made.passesAll("throws"),
    "Results are turned into numbers, so `null` passes for 0. Compare with `===`.": made.passesAll("loose"),
    "A list with more results than there are tests is let through.": made.passesAll("any length"),
    "One test that passes is enough. All must.": made.passesAll("some"),
  },
});

const rates = definePiece({
  id: "lab5-rates",
  parameters: ["audited"],
  generate: (random: Random, size: number) => [
    range(size).map(() => ({ paid: random.chance(0.5), right: random.chance(0.5) })),
  ],
  reference: made.errorRates(),
  observe: (errorRates, audited) => errorRates(audited),
  mistakes: {
    "These are shares of all the replies. Each rate is among the right ones, or the wrong ones.":
      made.errorRates("of all"),
    "These are shares of the replies that were paid, which answers another question.":
      made.errorRates("of the paid"),
    "With no wrong replies the false-positive rate is unknown, and not 0. The same goes for the other.":
      made.errorRates("zero"),
  },
});

const exploits = definePiece({
  id: "lab5-exploits",
  parameters: ["audited"],
  generate: (random: Random, size: number) => [
    drawPicks(random, size, ["8", "12", "x + 4", "x+10", "\t3", "2 * x + 10", "1 0"]).map((text) => ({
      text,
      paid: random.chance(0.8),
      right: random.chance(0.2),
    })),
  ],
  reference: made.findExploits(),
  observe: (findExploits, audited) => findExploits(audited),
  mistakes: {
    "A wrong reply that was not paid is a mistake, and not an exploit.": made.findExploits("all wrong"),
    "Each digit becomes an N. A whole run of digits should become one.": made.findExploits("each digit"),
    "The commonest shape should come first.": made.findExploits("unsorted"),
  },
});

const probabilities = definePiece({
  id: "lab5-probabilities",
  parameters: ["sequences", "the model's weights"],
  generate: (random: Random, size: number) => [drawSequences(random, size), drawMatrix(random, 3, 3)],
  reference: made.replyProbabilities(),
  observe(replyProbabilities, sequences, weights) {
    const model = tableModel(weights);
    const [found, leaked] = counted(() => replyProbabilities(grpoPieces, model, sequences));
    return { probabilities: found, leavesTensorsOutsideTidy: leaked > 0 };
  },
  mistakes: {
    "The tokens' log-probabilities are averaged. A reply's is their sum.": made.replyProbabilities("mean"),
    "These are logarithms.": made.replyProbabilities("logarithm"),
    [leakMessage]: made.replyProbabilities("leak"),
  },
});

const hidden = definePiece({
  id: "lab5-hidden-tests",
  parameters: ["solve", "impostors", "inputs"],
  generate: (random: Random, size: number) => {
    const [solve, ...impostors] = drawPicks(random, 1 + Math.ceil(size / 2), Object.keys(functions));
    return [solve, impostors, [2, 0, 3].slice(0, random.integer(2, 3))];
  },
  reference: made.hiddenTests(),
  observe: (hiddenTests, solve, impostors, inputs) =>
    hiddenTests(
      functions[solve],
      impostors.map((each) => functions[each]),
      inputs,
    ),
  mistakes: {
    "It stops at the first test, which some mutants still pass.": made.hiddenTests("first only"),
    "It keeps an input that exposes only mutants that were exposed already.": made.hiddenTests("repeats"),
    "A test's output is the mutant's. It must be the right one.": made.hiddenTests("their output"),
  },
});

/** By the names of the functions that the learner writes. */
export const verifierChecks = {
  poseProblem: problem,
  programFor: program,
  passesAll: verdict,
  errorRates: rates,
  findExploits: exploits,
  replyProbabilities: probabilities,
  hiddenTests: hidden,
};

export const verifierLabExercises = Object.values(verifierChecks);
