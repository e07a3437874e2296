// The strongest confinement that this machine offers for a student's code.
import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { packageRoot } from "../../host/package.js";
import { isClone, stateFolder } from "../../runtime/state.js";
import { findProgram } from "../../io/programs.js";

export interface Sandbox {
  /** The program and arguments to put before a command that is to run in `folder`. */
  prefix: (folder: string) => string[];
  /** The user that it runs as, if not this one. */
  uid?: number;
  /** What it does not prevent. */
  warning?: string;
}

const nobody = 65_534;
const advice = "On Linux, install bubblewrap (`sudo apt install bubblewrap`) for a sandbox.";

/** `secrets` are folders to hide even if they lie inside one that the code needs. */
export function chooseSandbox(secrets: readonly string[]): Sandbox {
  const [bwrap, unshare] =
    process.env.ARL_SANDBOX === "0" ? [] : [findProgram("bwrap"), findProgram("unshare")];
  if (bwrap) {
    const sandbox = { prefix: (folder: string) => [bwrap, ...bubblewrapArguments(folder, secrets)] };
    if (works(sandbox)) return sandbox;
  }
  const networks = [...(unshare ? [[unshare, "--map-root-user", "--net"]] : []), []];
  const users = process.getuid?.() === 0 ? [nobody, undefined] : [undefined];
  const lesser = users.flatMap((uid) =>
    networks.map((prefix): Sandbox => {
      const files = uid === undefined ? "read and change your files" : "read any file that all users can";
      const network = prefix.length === 0 ? ", and reach the network" : "";
      const warning = `There is no sandbox here, so students' code can ${files}${network}. ${advice}`;
      return { prefix: () => prefix, uid, warning };
    }),
  );
  return lesser.find(works) ?? lesser.at(-1)!;
}

/** A container, or a rule of the system's, may forbid what an installed program asks for. */
function works({ prefix, uid }: Sandbox): boolean {
  const folder = join(packageRoot, "bin");
  const [program, ...args] = [...prefix(folder), process.execPath, "--check", join(folder, "arl.js")];
  return spawnSync(program, args, { uid, gid: uid, stdio: "ignore" }).status === 0;
}

/** A file system with only the system's programs, Node, the library and `folder`; and no network. */
function bubblewrapArguments(folder: string, secrets: readonly string[]): string[] {
  const system = ["/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/nix/store"].filter(existsSync);
  const needed = [
    process.execPath,
    join(dirname(process.execPath), "..", "lib"),
    ...(isClone ? ["bin", "dist", "data", "native", "syllabus", "package.json", "node_modules"] : [".."]).map(
      (name) => join(packageRoot, name),
    ),
    ...["libtensorflow", "tfjs-node-gpu"].map((name) => join(stateFolder(), name)),
  ].filter((path) => existsSync(path) && !system.includes(path));
  // Node follows links before it looks for a module's neighbours, so both names must be there.
  const shown = [...new Set(needed.flatMap((path) => [path, realpathSync(path)]))];
  const masters = ["chapters", "assignments"].map((name) => join(packageRoot, "syllabus", name));
  const hidden = [...masters, ...secrets]
    .filter(existsSync)
    .map((path) => realpathSync(path))
    .filter((path) => [...system, ...shown].some((visible) => path.startsWith(`${visible}/`)));
  return [
    ...["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
    ...["--proc", "/proc", "--dev", "/dev"],
    ...system.flatMap((path) =>
      lstatSync(path).isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : ["--ro-bind", path, path],
    ),
    ...shown.flatMap((path) => ["--ro-bind", path, path]),
    ...hidden.flatMap((path) => ["--tmpfs", path, "--remount-ro", path]),
    ...["--bind", folder, folder, "--chdir", folder, "--remount-ro", "/dev", "--remount-ro", "/"],
  ];
}
