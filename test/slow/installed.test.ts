// The package as npm installs it, in an empty folder outside the checkout. It shares the checkout's set-up.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { readResults, ready } from "../../src/index.js";
import { packageRoot } from "../../src/host/package.js";
import { stateFolder } from "../../src/runtime/state.js";
import { configureJupyter, jupyterPython } from "../../src/setup/jupyter.js";

const scratch = mkdtempSync(join(tmpdir(), "arl-installed-"));
// Vitest gives up on a worker that blocks for a minute, and these are many files.
afterAll(() => promisify(execFile)("rm", ["-r", scratch]), 900_000);

// The outer `npm run` must not steer the inner npm, nor lend it the checkout's programs.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^npm_(package|lifecycle|command|config_(local_)?prefix)/.test(name),
    ),
  ),
  PATH: process.env.PATH.split(":")
    .filter((folder) => !folder.includes("node_modules"))
    .join(":"),
  NODE_PATH: undefined,
  ARL_DATA_DIR: scratch,
};
const run = async (cwd, program, args, more = {}) =>
  (await promisify(execFile)(program, args, { cwd, env: { ...env, ...more }, maxBuffer: 1e8 })).stdout;

const sources = {
  async "a tarball"() {
    const name = await run(packageRoot, "npm", ["pack", "--loglevel=error", "--pack-destination", scratch]);
    return join(scratch, name.trim().split("\n").at(-1));
  },
  /** A repository of the working tree, so that it has nothing built, and no uncommitted change is missed. */
  async "a git URL"() {
    const repository = join(scratch, "repository");
    const files = await run(packageRoot, "git", [
      "ls-files",
      "-z",
      "--cached",
      "--others",
      "--exclude-standard",
    ]);
    for (const file of files.split("\0").filter((name) => name && existsSync(join(packageRoot, name))))
      cpSync(join(packageRoot, file), join(repository, file));
    const author = [
      "-c",
      "user.name=test",
      "-c",
      "user.email=test@example.org",
      "-c",
      "commit.gpgsign=false",
    ];
    for (const args of [["init"], ["add", "."], [...author, "commit", "-m", "Test"]])
      await run(repository, "git", args);
    return `git+${pathToFileURL(repository)}`;
  },
};

const program = `
import { bandit, ready, TablePolicy, toDataFrame, train, type UpdateRecord } from "agentic-rl-course";
async function main(): Promise<void> {
  const options = { policy: new TablePolicy({ actions: 2 }), environment: bandit([0.2, 0.8]), optimizer: { learningRate: 0.1 }, updates: 3, seed: 0 };
  const history: UpdateRecord[] = await train({ ...options, recipe: "grpo" });
  console.log((await ready()).backend, toDataFrame(history).shape[0]);
  // @ts-expect-error There is no such recipe.
  void (() => train({ ...options, recipe: "grop" }));
}
void main();
`;

describe.each(Object.keys(sources))("installed from %s", (source) => {
  const folder = join(scratch, `${source} é`);
  const home = { ARL_HOME: stateFolder() };
  const arl = (args, more = home) => run(folder, "npx", ["--no", "arl", ...args], more);

  beforeAll(async () => {
    mkdirSync(folder);
    writeFileSync(join(folder, "package.json"), "{}");
    await run(folder, "npm", [
      "install",
      "--no-audit",
      "--no-fund",
      "--prefer-offline",
      await sources[source](),
    ]);
  }, 900_000);

  test("the library imports with its types, from ESM and from CommonJS", async () => {
    for (const name of ["use.mts", "use.cts"]) writeFileSync(join(folder, name), program);
    const compiler = join(packageRoot, "node_modules", "typescript", "bin", "tsc");
    const flags = ["--strict", "--skipLibCheck", "--module", "node16", "--target", "es2022"];
    await run(folder, process.execPath, [compiler, ...flags, "use.mts", "use.cts"]);
    for (const name of ["use.mjs", "use.cjs"])
      expect(await run(folder, process.execPath, [name], home)).toBe(`${(await ready()).backend} 3\n`);
  });

  test("`arl reproduce` writes its report", async () => {
    await arl(["reproduce", "--data", "generated", "--seeds", "1"]);
    const out = join(folder, "runs", "reader-generated");
    expect(readResults(out)).toMatchObject({ backend: (await ready()).backend, seeds: [0] });
    expect(readFileSync(join(out, "report.html"), "utf8")).toContain("<svg");
  });

  test("`arl lab` serves the course, and a chapter runs on its kernel", async () => {
    const prefix = join(folder, "jupyter");
    await arl(["kernel", "--prefix", prefix]);
    const jupyter = await configureJupyter();
    const lab = spawn(join(folder, "node_modules", ".bin", "arl"), ["lab", "--no-browser"], {
      cwd: folder,
      env: { ...env, ...home },
    });
    const closed = once(lab, "close");
    onTestFinished(async () => void (lab.kill("SIGINT"), await closed));
    let printed = "";
    lab.stderr.on("data", (text) => (printed += text));
    const address = await vi.waitFor(() => new URL(/http:\/\/127\S+/.exec(printed)[0]), 200_000);
    const ask = async (what) => (await fetch(new URL(`/api/${what}${address.search}`, address))).json();
    expect(JSON.stringify(await ask("kernelspecs"))).toContain(folder);
    const listing = await ask("contents");
    expect(listing.content.map(({ name }) => name).sort()).toEqual(
      readdirSync(join(packageRoot, "notebooks")).sort(),
    );

    const data = join(prefix, "share", "jupyter");
    const execute = ["-m", "jupyter", "execute", "--inplace", "13-dataflow.ipynb"];
    const settings = { ...jupyter.env, JUPYTER_PATH: data, JUPYTER_DATA_DIR: data, ARL_CLAIMS: "strict" };
    const chapter = join(folder, "workspace", "13-dataflow.ipynb");
    await run(join(folder, "workspace"), jupyterPython(), execute, settings);
    const code = JSON.parse(readFileSync(chapter, "utf8")).cells.filter(
      ({ cell_type }) => cell_type === "code",
    );
    expect(code.every(({ metadata }) => metadata.execution)).toBe(true);
    expect(code.flatMap(({ outputs }) => outputs).filter(({ name }) => name === "stderr")).toEqual([]);
  });
});
