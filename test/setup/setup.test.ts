// Set-up's decisions and failures. Nothing here downloads: the real installs are what `npm test` runs first.
import { spawnSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { InputError } from "../../src/io/errors.js";
import { packageRoot } from "../../src/host/package.js";
import { setUpNativeBackend } from "../../src/setup/binding.js";
import { install } from "../../src/setup/installers.js";
import { libtensorflowStep, tensorflowPackage, wantsCuda } from "../../src/setup/libtensorflow.js";
import { perform } from "../../src/setup/steps.js";

let scratch, home, programs;

beforeEach(() => {
  scratch = mkdtempSync(join(tmpdir(), "arl-setup-"));
  [home, programs] = [join(scratch, "home"), join(scratch, "programs")];
  for (const folder of [home, programs]) mkdirSync(folder);
  vi.stubEnv("ARL_HOME", home);
  vi.stubEnv("PATH", programs);
  for (const name of [
    "ARL_BACKEND",
    "ARL_GPU",
    "ARL_INSTALLER",
    "ARL_PYTHON",
    "CXX",
    "CONDA_EXE",
    "MAMBA_EXE",
  ])
    vi.stubEnv(name, undefined);
  vi.spyOn(process.stderr, "write").mockReturnValue(true);
});

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  rmSync(scratch, { recursive: true });
});

const fakeProgram = (name, script) =>
  writeFileSync(join(programs, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
const arl = (...args) =>
  spawnSync(process.execPath, [join(packageRoot, "bin", "arl.js"), ...args], { encoding: "utf8" });

describe("steps", () => {
  const step = (inputs, file, fails = false) => ({
    title: "A step",
    folder: join(home, "step"),
    inputs,
    async fill() {
      mkdirSync(this.folder);
      writeFileSync(join(this.folder, file), "");
      if (fails) throw new InputError(`no ${file}`);
    },
  });
  const contents = () => readdirSync(join(home, "step")).filter((name) => !name.endsWith(".json"));

  test("one that was cut short is redone cleanly, then left alone until its pins change", async () => {
    await expect(perform(step(1, "half", true))).rejects.toThrow("no half");
    await perform(step(1, "whole"));
    await perform(step(1, "needless"));
    expect(contents()).toEqual(["whole"]);
    await perform(step(2, "newer"));
    expect(contents()).toEqual(["newer"]);
  });

  test("conda takes over where pip fails, and the next set-up keeps what it installed", async () => {
    fakeProgram("micromamba", "");
    expect(await install((installer) => step(installer, installer, installer === "pip"))).toBe("conda");
    expect(await install((installer) => step(installer, "needless"))).toBe("conda");
    expect(contents()).toEqual(["conda"]);
  });
});

test.runIf(process.platform === "linux")(
  "the CUDA build is chosen only where the driver lists a GPU",
  async () => {
    expect(await wantsCuda()).toBe(false);
    fakeProgram("nvidia-smi", "echo 'No devices were found'; exit 6");
    expect(await wantsCuda()).toBe(false);
    fakeProgram("nvidia-smi", "echo 'GPU 0: NVIDIA A10 (UUID: GPU-0)'");
    expect(tensorflowPackage("pip", await wantsCuda())).toMatch(/^tensorflow\[and-cuda\]==/);
    vi.stubEnv("ARL_GPU", "0");
    expect(await wantsCuda()).toBe(false);
  },
);

test("a CUDA build that is installed stays on a machine with no GPU, unless ARL_GPU says otherwise", async () => {
  const step = libtensorflowStep("pip", true);
  await perform({ ...step, fill: async () => void mkdirSync(step.folder) });
  expect(await wantsCuda()).toBe(true);
  vi.stubEnv("ARL_GPU", "0");
  expect(await wantsCuda()).toBe(false);
});

test("with no compiler nothing is downloaded, and the doctor finds wasm and says how to mend it", async () => {
  expect(await setUpNativeBackend(false)).toMatch(/needs a C\+\+ compiler/);
  expect(existsSync(join(home, "libtensorflow"))).toBe(false);
  const { stdout, stderr, status } = arl("doctor", "--json");
  expect([status, stderr]).toEqual([0, ""]);
  expect(JSON.parse(stdout)).toMatchObject({
    backend: "wasm",
    gpu: false,
    jupyter: null,
    problems: [
      expect.stringMatching(/C\+\+ compiler.*apt install g\+\+/),
      expect.stringMatching(/^Jupyter is not.*found no Python.*apt install python3-venv/),
    ],
  });
});

test("with neither Python nor conda, set-up says what to install", () => {
  const { stderr, status } = arl("setup");
  expect(status).toBe(1);
  expect(stderr).toMatch(/With pip: found no Python 3\.10.*python3-venv.*\nWith conda: found no micromamba/);
  expect(stderr).not.toMatch(/\n\s+at /);
});

test("an ARL_HOME that holds other files is refused, and they are kept", () => {
  mkdirSync(join(home, "python"));
  writeFileSync(join(home, "python", "thesis.py"), "mine");
  expect(arl("setup", "--force").stderr).toMatch(/^arl: ARL_HOME .* holds other files/);
  expect(readFileSync(join(home, "python", "thesis.py"), "utf8")).toBe("mine");
});

test.each([
  ["ARL_INSTALLER", "apt", /"pip" or "conda"/],
  ["ARL_GPU", "yes", /0 or 1/],
])("%s=%s is refused", (name, value, message) => {
  vi.stubEnv(name, value);
  expect(arl("setup")).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
});
