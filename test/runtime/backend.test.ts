import { spawnSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { packageRoot } from "../../src/host/package.js";
import { native, ready, tf } from "../../src/runtime/backend.js";
import { nativePaths } from "../../src/runtime/native-files.js";
import { stateFolder } from "../../src/runtime/state.js";

const nativeIsBuilt = existsSync(nativePaths().binding);
const scratch = mkdtempSync(join(tmpdir(), "arl-backend-"));
afterAll(() => rmSync(scratch, { recursive: true }));

/** Uses the built library in a new process, making tensors before `ready()` and using them after. */
function useLibrary(env) {
  const script = `
    const { tf, ready } = require("./dist/runtime/backend.js");
    const atImport = tf.getBackend();
    const early = tf.variable(tf.tensor([1, 2]).square());
    Promise.all([ready(), ready()]).then(
      ([{ backend }]) => console.log(JSON.stringify({
        atImport, backend, active: tf.getBackend(), values: early.add(1).arraySync(),
        handlers: process.listenerCount("uncaughtException") + process.listenerCount("unhandledRejection"),
        copies: Object.keys(require.cache).filter((file) => file.endsWith("tf-core.node.js")).length,
      })),
      (error) => console.log(JSON.stringify({ error: error.name + ": " + error.message })),
    );`;
  const { stdout, stderr } = spawnSync(process.execPath, ["--eval", script], {
    cwd: packageRoot,
    env: { ...process.env, ARL_BACKEND: "", ...env },
    encoding: "utf8",
  });
  return { ...JSON.parse(stdout), stderr };
}

test("the sources run on the best backend there is", async () => {
  const expected = nativeIsBuilt && process.env.ARL_BACKEND !== "wasm" ? "tensorflow" : "wasm";
  expect((await ready()).backend).toBe(expected);
  expect(tf.getBackend()).toBe(expected);
  const slope = tf.grad((x) => x.square().sum())(tf.tensor([3, -1]));
  expect(slope.arraySync()).toEqual([6, -2]);
});

test.runIf(nativeIsBuilt)("native TensorFlow is active on import, silently, with one copy of tfjs", () => {
  expect(useLibrary({})).toEqual({
    atImport: "tensorflow",
    backend: "tensorflow",
    active: "tensorflow",
    values: [2, 5],
    handlers: 0,
    copies: 1,
    stderr: "",
  });
});

test.runIf(nativeIsBuilt)("it loads from a folder with no node_modules above it, as when installed", () => {
  const home = join(scratch, "elsewhere");
  cpSync(nativePaths().package, join(home, "tfjs-node-gpu"), { recursive: true });
  symlinkSync(join(stateFolder(), "libtensorflow"), join(home, "libtensorflow"));
  expect(useLibrary({ ARL_HOME: home })).toMatchObject({ active: "tensorflow", copies: 1, stderr: "" });
});

test("without set-up, wasm takes over with one notice, and earlier tensors survive", () => {
  const result = useLibrary({ ARL_HOME: join(scratch, "empty") });
  expect(result).toMatchObject({ backend: "wasm", active: "wasm", values: [2, 5], copies: 1 });
  expect(result.stderr).toMatch(/^Running on WebAssembly.*has not been set up.*npx arl setup`\.\n$/);
});

test("a damaged binding is named in the notice", () => {
  mkdirSync(join(scratch, "damaged", "tfjs-node-gpu"), { recursive: true });
  writeFileSync(join(scratch, "damaged", "tfjs-node-gpu", "tfjs_binding.node"), "not a library");
  const result = useLibrary({ ARL_HOME: join(scratch, "damaged") });
  expect(result.backend).toBe("wasm");
  expect(result.stderr).toMatch(/does not load \(.*tfjs_binding.*setup --force/);
});

test("a forced wasm gives no notice, and leaves stray errors to the program", () => {
  expect(useLibrary({ ARL_BACKEND: "wasm" })).toMatchObject({
    active: "wasm",
    values: [2, 5],
    handlers: 0,
    stderr: "",
  });
});

test("forcing a backend that cannot be had is an error", () => {
  expect(useLibrary({ ARL_BACKEND: "tensorflow", ARL_HOME: join(scratch, "empty") }).error).toMatch(
    /^InputError: ARL_BACKEND is tensorflow, but .*npx arl setup/,
  );
  expect(useLibrary({ ARL_BACKEND: "cuda" }).error).toMatch(/^InputError: .*"tensorflow" or "wasm"/);
});

test.runIf(nativeIsBuilt).each(["1", "2"])(
  "signals during long products harm nothing, with %s threads",
  (threads) => {
    const script = `
    const { tf } = require("./dist/runtime/backend.js");
    const a = tf.ones([2000, 64]);
    let signals = 0;
    process.on("SIGINT", () => signals++);
    // Not $PPID, which names another process if this one ends before the shell starts.
    const loop = "while kill -INT " + process.pid + "; do sleep 0.01; done";
    const sender = require("node:child_process").spawn("sh", ["-c", loop]);
    (async () => {
      const sums = new Set();
      while (signals < 100) {
        for (let i = 0; i < 20; i++) sums.add(tf.tidy(() => tf.matMul(a, a, true).mean().arraySync()));
        await new Promise(setImmediate);
      }
      sender.kill();
      console.log([...sums].join());
    })();`;
    const { stdout, signal } = spawnSync(process.execPath, ["--eval", script], {
      cwd: packageRoot,
      env: { ...process.env, ARL_BACKEND: "tensorflow", TF_NUM_INTRAOP_THREADS: threads },
      encoding: "utf8",
    });
    expect({ stdout, signal }).toEqual({ stdout: "2000\n", signal: null });
  },
);

test.runIf(native.loaded)("a layers model is saved to a file:// address, and loads from it", async () => {
  const model = tf.sequential({ layers: [tf.layers.dense({ units: 2, inputShape: [3] })] });
  const address = `file://${scratch}/net`;
  await model.save(address);
  const loaded = await tf.loadLayersModel(`${address}/model.json`);
  expect(loaded.getWeights()[0].arraySync()).toEqual(model.getWeights()[0].arraySync());
});

test.runIf(native.loaded)("every file of the binding can be read by other users", () => {
  const folder = join(nativePaths().package, "node_modules");
  const names = readdirSync(folder, { recursive: true });
  expect(names.length).toBeGreaterThan(5);
  expect(names.filter((name) => (statSync(join(folder, name)).mode & 0o004) === 0)).toEqual([]);
});
