// Builds the first release from this clone's history, beside the peers, so that a benchmark can run it.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { packageRoot } from "../dist/host/package.js";
import { stateFolder } from "../dist/runtime/state.js";

const commit = "a076963";

export function firstRelease() {
  const folder = join(stateFolder(), `release-${commit}`);
  const env = { ARL_HOME: join(folder, ".arl"), ARL_GPU: "0" };
  const done = join(folder, "built");
  if (existsSync(done)) return { folder, env };
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const run = (program, ...args) =>
    execFileSync(program, args, { cwd: folder, env: { ...process.env, ...env }, stdio: ["ignore", 2, 2] });
  run("git", "-C", packageRoot, "archive", "--output", join(folder, "source.tar"), commit);
  run("tar", "-xf", "source.tar");
  symlinkSync(join(packageRoot, "node_modules"), join(folder, "node_modules"));
  run("npm", "run", "--silent", "build");
  run(process.execPath, "bin/arl.js", "setup");
  writeFileSync(done, "");
  return { folder, env };
}
