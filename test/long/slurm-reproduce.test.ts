import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { generateRecords } from "../../src/memory-qa/generator/generate.js";
import { arl } from "../fixtures/arl.js";
import { fixturePath, scratchFile, scratchFolder } from "../fixtures/files.js";
import { canStartSlurm, startSlurm } from "../fixtures/slurm.js";

describe.runIf(canStartSlurm || process.env.CI === "true")("on a real Slurm", { timeout: 600_000 }, () => {
  let slurm;
  beforeAll(async () => void (slurm = await startSlurm()));
  afterAll(() => slurm?.stop());

  test.each([
    ["the reader", 1, []],
    [
      "a language model",
      2,
      [
        "--policy",
        "lm",
        "--model",
        fixturePath("lm/llama"),
        "--epochs",
        "1",
        "--memories",
        "1",
        "--max-tokens",
        "1",
      ],
    ],
  ])("arl reproduce with %s gives the local results, one seed a task", async (_, seeds, policy) => {
    const files = {
      locomo: generateRecords("locomo", { size: 5 }),
      longmemeval: generateRecords("longmemeval", { size: 16 }),
    };
    const data = Object.entries(files).flatMap(([name, records]) => [
      `--${name}`,
      scratchFile("data.json", JSON.stringify(records)),
    ]);
    const reproduce = async (...flags) =>
      JSON.parse(
        (
          await arl(
            ["reproduce", ...policy, ...data, "--seeds", String(seeds), "--json", ...flags],
            slurm.env,
          )
        ).stdout,
      );
    const out = scratchFolder();
    expect(await reproduce("--slurm", "--out", out)).toMatchObject({ status: "waiting", submitted: seeds });
    const collected = await reproduce("--slurm", "--wait", "--out", out);
    expect(collected.seeds).toHaveLength(seeds);
    expect(collected).toEqual(await reproduce("--out", scratchFolder()));
  });
});
