import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../fixtures/files.js";

test("a kernel whose Jupyter ended while it was loading ends too", { timeout: 45_000 }, async () => {
  const file = join(scratchFolder(), "connection.json");
  const ports = ["shell", "iopub", "stdin", "control", "hb"].map((name) => [`${name}_port`, 0]);
  const address = { transport: "tcp", ip: "127.0.0.1", key: "key", signature_scheme: "hmac-sha256" };
  writeFileSync(file, JSON.stringify({ ...address, ...Object.fromEntries(ports) }));
  const ended = spawnSync(process.execPath, ["--version"]).pid;
  const kernel = spawn(process.execPath, [join(__dirname, "..", "..", "dist", "kernel", "main.js"), file], {
    env: { ...process.env, JPY_PARENT_PID: String(ended) },
  });
  onTestFinished(() => void kernel.kill());
  const [[status], errors] = await Promise.all([once(kernel, "exit"), kernel.stderr.toArray()]);
  expect([status, errors.join("")]).toEqual([1, ""]);
});
