// The master-to-notebook build, through real jupytext, nbclient and the kernel.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { buildNotebook, checkNotebook } from "../../src/course/notebook/build.js";
import { convertMaster } from "../../src/course/notebook/convert.js";
import { checkOutputs } from "../../src/course/notebook/execute.js";
import { orphanedNotebooks, selectMasters } from "../../src/course/notebook/masters.js";
import { withoutSolution } from "../../src/course/notebook/regions.js";
import { solutionOf } from "../../src/course/notebook/solutions.js";
import { packageRoot } from "../../src/host/package.js";
import { configureJupyter } from "../../src/setup/jupyter.js";

const answer = (id) => `nbgrader={"grade_id":"${id}","solution":true,"grade":false,"schema_version":3}`;

const masterText = `// %% [markdown]
// # Doubling, $2x$

// %% ${answer("double")}
function double(x: number): number {
  // BEGIN SOLUTION
  return x + x;
  // END SOLUTION
}

// %% ${answer("halve")}
function halve(x: number): number {
  // BEGIN SOLUTION
  return x / 2;
  // END SOLUTION
  // BEGIN STARTER
  // if (x > 0)
  //   return x >> 1;
  // return 0;
  // END STARTER
}

// %% nbgrader={"grade_id":"both-check","solution":false,"grade":true,"points":1,"schema_version":3}
if (process.env.ARL_CHECKS === "strict" && double(halve(3)) !== 3) throw new Error("wrong answer");

// %% tags=["experiment"]
if (process.env.ARL_CHECKS === "strict") throw new Error("the solutions ran an experiment");
console.log(process.env.ARL_CLAIMS);
console.log(require("node:fs").readdirSync(process.env.ARL_DATA_DIR));

// %% [markdown] ${answer("why")}
// BEGIN SOLUTION
// Because it *is*.
// END SOLUTION
`;

const root = mkdtempSync(join(tmpdir(), "arl-masters-"));
let jupyter;

function masterWith(name, text) {
  writeFileSync(join(root, "syllabus", "chapters", `${name}.ts`), text);
  return selectMasters([name], root)[0];
}

beforeAll(async () => {
  mkdirSync(join(root, "syllabus", "chapters"), { recursive: true });
  jupyter = await configureJupyter();
});
afterAll(() => rmSync(root, { recursive: true }));

describe("a built chapter", () => {
  let master, built;
  beforeAll(async () => {
    master = masterWith("01-doubling", masterText);
    await buildNotebook(master, jupyter);
    built = readFileSync(master.notebookFile, "utf8");
  });

  test("has stubs and starter code for its solutions, outputs, and no timings", () => {
    const { cells } = JSON.parse(built);
    expect([0, 1, 2, 5].map((index) => cells[index].source.join(""))).toEqual([
      "# Doubling, $2x$",
      'function double(x: number): number {\n  // Your code here.\n  throw new Error("Not attempted");\n}',
      "function halve(x: number): number {\n  if (x > 0)\n    return x >> 1;\n  return 0;\n}",
      "Your answer here.",
    ]);
    expect(cells[4].outputs).toEqual([{ output_type: "stream", name: "stdout", text: "strict\n[]\n" }]);
    expect(cells[4].metadata).toEqual({ tags: ["experiment"] });
  });

  test("keeps its other cells' ids when one is edited", async () => {
    const edited = masterWith("02-edited", masterText.replace("# Doubling", "# Twice"));
    const ids = (await convertMaster(edited.file, jupyter)).learner.cells.map(({ id }) => id);
    expect(JSON.parse(built).cells.map(({ id }, index) => id === ids[index])).toEqual([
      false,
      ...Array(5).fill(true),
    ]);
  });

  test("passes its check, whose solutions run skips the experiments", async () => {
    await expect(checkNotebook(master, jupyter)).resolves.toBeTypeOf("number");
  });

  test("fails its check when the master has moved on", async () => {
    const { file } = masterWith("03-moved", masterText.replace("x >> 1", "x >> 2"));
    await expect(checkNotebook({ ...master, file }, jupyter)).rejects.toThrow(/cell 3 \(halve\) differs/);
  });

  test("fails its check when a solution is wrong", async () => {
    const { file } = masterWith("04-wrong", masterText.replace("x + x", "x * x"));
    await expect(checkNotebook({ ...master, file }, jupyter)).rejects.toThrow(
      /both-check: the solution fails this test.\n.*Error: wrong answer/,
    );
  });

  test("gives up its solutions on request", () => {
    expect(solutionOf("halve", root)).toBe("function halve(x: number): number {\n  return x / 2;\n}");
    expect(solutionOf("why", root)).toBe("Because it *is*.");
    expect([solutionOf("both-check", root), solutionOf("doubl", root)]).toEqual([undefined, undefined]);
  });

  test("is an orphan once its master is gone", () => {
    expect(orphanedNotebooks(root)).toEqual([]);
    rmSync(master.file);
    expect(orphanedNotebooks(root)).toEqual(["01-doubling.ipynb"]);
  });
});

test("a chapter that warns is not written", async () => {
  const master = masterWith("05-warns", '// %%\nconsole.warn("careful");\n');
  await expect(buildNotebook(master, jupyter)).rejects.toThrow(/cell 1 .*standard error.\ncareful/);
  expect(existsSync(master.notebookFile)).toBe(false);
});

test.each([
  [{ execution_count: null }, /was not run/],
  [
    { outputs: [{ output_type: "stream", name: "stdout", text: join(packageRoot, "data") }] },
    /path of this machine/,
  ],
])("outputs such as %j are refused", (fields, message) => {
  const cell = { cell_type: "code", source: "1", metadata: {}, execution_count: 1, ...fields };
  expect(() => checkOutputs({ cells: [cell] }, "place")).toThrow(message);
});

describe("a master that could leak a solution is refused", () => {
  test.each([
    ["// BEGIN SOLUTION\nsecret", /has no END SOLUTION/],
    ["secret\n// END SOLUTION", /has no BEGIN SOLUTION/],
    ["secret // BEGIN SOLUTION\n// END SOLUTION", /not a marker alone/],
    ["// BEGIN SOLUTION\n// BEGIN STARTER\n// END STARTER\n// END SOLUTION", /comes before END SOLUTION/],
    ["// BEGIN STARTER\n// END STARTER", /must follow END SOLUTION/],
  ])("%j", (source, message) => {
    expect(() => withoutSolution(source, "code", "place")).toThrow(message);
  });

  test("an answer cell without markers", async () => {
    const { file } = masterWith("06-bare", `// %% ${answer("bare")}\nconst secret = 1;\n`);
    await expect(convertMaster(file, jupyter)).rejects.toThrow(
      /06-bare.ts, cell 1 \(bare\): .*needs BEGIN SOLUTION/,
    );
  });
});
