// score, data and audit as a user runs them, from the built package.
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { questionTypes } from "../../src/memory-qa/benchmarks/types.js";
import { range } from "../../src/runtime/collections.js";
import { arl } from "../fixtures/arl.js";
import { locomoRecord, longMemEvalRecord } from "../fixtures/benchmark-records.js";
import { fixtureJson, fixtureLines, fixturePath, scratchFile, scratchFolder } from "../fixtures/files.js";

test("score gives the reference values, without loading TensorFlow", async () => {
  const { stdout, stderr } = await arl(["score", fixturePath("reference/metrics.jsonl"), "--json"], {
    NODE_DEBUG: "module",
  });
  const rows = fixtureLines("reference/metrics.jsonl").map(({ f1, em, bleu1 }) => ({ f1, em, bleu1 }));
  expect(JSON.parse(stdout)).toMatchObject({ n: rows.length, rows });
  expect(stderr).toContain("csv-parse");
  expect(stderr).not.toContain("@tensorflow");
});

test("score prints a row for each type", async () => {
  const { stdout } = await arl([
    "score",
    scratchFile("p.csv", "type,prediction,answer\nwhen,May,May\nwho,Nia,Omar"),
  ]);
  expect(stdout).toMatch(/when +1 +1\.0000.*\nwho +1 +0\.0000.*\nall +2 +0\.5000/);
});

test("audit prints one JSON value, or a table with warnings", async () => {
  const args = ["audit", fixturePath("reference/losses/off-policy-binary.jsonl"), "--recipe", "dr-grpo"];
  const { loss } = fixtureJson("reference/losses/off-policy-binary.expected.json").recipes["dr-grpo"];
  expect(JSON.parse((await arl([...args, "--max-length", "20", "--json"])).stdout).loss).toBeCloseTo(
    loss / 2,
    6,
  );
  expect((await arl(args)).stdout).toMatch(/line 16 +g1[^]*dr-grpo loss: [^]*No variance/);
});

test("data split says which data it read", async () => {
  const locomo = range(60).map((index) => locomoRecord({ sample_id: `conv-${index}` }));
  const longMemEval = range(90).map((index) =>
    longMemEvalRecord({ question_id: `q${index}`, question_type: questionTypes.longmemeval[index % 6] }),
  );
  const files = [
    "--locomo",
    scratchFile("a", JSON.stringify(locomo)),
    "--longmemeval",
    scratchFile("b", JSON.stringify(longMemEval)),
  ];
  const { stdout, stderr } = await arl(["data", "split", "--json", ...files]);
  const sizes = Object.values(JSON.parse(stdout)).map((split) =>
    Object.values(split).map((ids) => ids.length),
  );
  expect(sizes).toEqual([
    [152, 81, 7],
    [60, 25, 5],
  ]);
  expect(stderr).toMatch(/LoCoMo: a custom file.*\nLongMemEval: a custom file/);
});

test("data fetch shows the licence first, and keeps nothing that is not the official file", async () => {
  const server = createServer((_request, response) => response.end(Buffer.alloc(2_805_274))).listen(
    0,
    "127.0.0.1",
  );
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const folder = scratchFolder();
  const mirror = `http://127.0.0.1:${server.address().port}`;
  const { code, stderr } = await arl(["data", "fetch", "locomo", "--mirror", mirror], {
    ARL_DATA_DIR: folder,
  });
  expect(code).toBe(1);
  expect(stderr).toMatch(/^LoCoMo .*CC BY-NC 4.0[^]*locomo10.json: the checksum is/);
  expect(readdirSync(folder)).toEqual([]);
});

test.each([
  [["score", "no-such-file.csv", "--json"], "no-such-file.csv: there is no such file"],
  [["data", "split", "--json"], "arl data fetch"],
  [["audit", "batch.jsonl", "--recipe", "grpo", "--max-length", "0"], "whole number from 1"],
])("%j fails with one line and no stack trace", async (args, message) => {
  const { code, stdout, stderr } = await arl(args);
  expect({ code, stdout, lines: stderr.trim().split("\n") }).toEqual({
    code: 1,
    stdout: "",
    lines: [expect.stringContaining(message)],
  });
});
