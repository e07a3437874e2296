// The bootstrap and its lock, in a miniature clone whose npm is a script that records its calls.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { afterEach, beforeEach, expect, test } from "vitest";
import { packageRoot } from "../../src/host/package.js";

let clone;
const write = (file, text, options = {}) => writeFileSync(join(clone, file), text, options);
const lockFile = (version) => JSON.stringify({ packages: { "": {}, "node_modules/a": { version } } });

beforeEach(() => {
  clone = mkdtempSync(join(tmpdir(), "arl-bootstrap-"));
  cpSync(join(packageRoot, "bin"), join(clone, "bin"), { recursive: true });
  for (const folder of ["src", "programs"]) mkdirSync(join(clone, folder));
  write("package-lock.json", lockFile("1.0.0"));
  write("calls", "");
  const npm = `#!/bin/sh
    echo "$1" >> calls; sleep 0.3; mkdir -p node_modules dist/cli
    if [ "$1" = ci ]; then cp package-lock.json node_modules/.package-lock.json
    else echo 'exports.main = (argv) => console.log(argv[2])' > dist/cli/main.js; fi`;
  write("programs/npm", npm, { mode: 0o755 });
});
afterEach(() => rmSync(clone, { recursive: true }));

const bootstrap = () =>
  promisify(execFile)(process.execPath, [join(clone, "bin", "bootstrap.js"), "lab"], {
    env: { ...process.env, PATH: join(clone, "programs") + delimiter + process.env.PATH },
  });
const calls = () => readFileSync(join(clone, "calls"), "utf8").trim().split("\n");

test("it installs and builds once, however many start together, and again only what is stale", async () => {
  const results = await Promise.all([bootstrap(), bootstrap(), bootstrap()]);
  expect(results.map(({ stdout }) => stdout)).toEqual(["lab\n", "lab\n", "lab\n"]);
  expect(calls()).toEqual(["ci", "run"]);
  write("src/new.ts", "");
  await bootstrap();
  expect(calls().slice(2)).toEqual(["run"]);
  write("package-lock.json", lockFile("2.0.0"));
  await bootstrap();
  expect(calls().slice(3)).toEqual(["ci", "run"]);
});

test("it takes over the lock of a set-up that was killed", async () => {
  const hold = `require("./bin/lock.js").withLock(".arl/build.lock", () => {
    console.log("held");
    return new Promise(() => setInterval(() => {}, 1000));
  })`;
  const holder = spawn(process.execPath, ["--eval", hold], { cwd: clone });
  await once(holder.stdout, "data");
  const waiting = bootstrap();
  const [notice] = await once(waiting.child.stderr, "data");
  holder.kill("SIGKILL");
  expect(String(notice)).toContain(`Waiting for another arl command (process ${holder.pid}@`);
  expect((await waiting).stdout).toBe("lab\n");
});

test("a failed install is reported, and nothing runs after it", async () => {
  write("programs/npm", "#!/bin/sh\nexit 1");
  await expect(bootstrap()).rejects.toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/arl: `npm ci .*` failed/),
  });
});
