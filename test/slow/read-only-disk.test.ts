// Each command that writes, aimed at a new folder on a read-only disk.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packageRoot } from "../../src/host/package.js";
import { arl } from "../fixtures/arl.js";
import { scratchFolder } from "../fixtures/files.js";

/** A disk of its own, which `fill` writes to before it turns read-only. */
function readOnlyDisk(skip, fill?) {
  const folder = scratchFolder();
  if (spawnSync("mount", ["-t", "tmpfs", "none", folder]).status !== 0)
    skip("This needs the right to mount.");
  onTestFinished(() => void execFileSync("umount", [folder]));
  fill?.(folder);
  execFileSync("mount", ["-o", "remount,ro", folder]);
  return folder;
}

test.for([
  ["ablate --task bandit --steps 2 --seeds 2 --out"],
  ["reproduce --policy reader --data generated --out"],
  ["data export --data generated --out"],
  ["assign 00 --out"],
  ["lab --no-browser --workspace"],
  ["data fetch", "ARL_DATA_DIR"],
  ["setup", "ARL_HOME"],
  ["kernel", "JUPYTER_DATA_DIR"],
])("arl %s says that the disk is read-only", async ([command, variable], { skip }) => {
  const out = join(readOnlyDisk(skip), "new", "folder");
  const args = command.split(" ");
  const { code, stderr } = await (variable ? arl(args, { [variable]: out }) : arl([...args, out]));
  expect(stderr).toMatch(new RegExp(`^arl: .*${out}.*: the disk is read-only\\.`, "m"));
  expect(code).toBe(1);
});

test("so does `npm start` in a read-only clone", ({ skip }) => {
  const clone = readOnlyDisk(skip, (folder) => {
    cpSync(join(packageRoot, "bin"), join(folder, "bin"), { recursive: true });
    mkdirSync(join(folder, "src"));
  });
  const { stderr } = spawnSync(process.execPath, [join(clone, "bin", "bootstrap.js"), "lab"]);
  expect(String(stderr)).toContain("read-only file system");
});
