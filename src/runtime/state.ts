import { packageRoot } from "../host/package.js";
import { basename, dirname, join, resolve } from "../host/paths.js";
import { homeFolder, settings } from "../host/process.js";

/** True in a clone of the repository, false in a package that npm installed. */
export const isClone: boolean = basename(dirname(packageRoot)) !== "node_modules";

/** Where set-up keeps all that it installs. An installed package may be read-only, so it uses the cache. */
export function stateFolder(): string {
  if (settings.ARL_HOME) return resolve(settings.ARL_HOME);
  if (isClone) return join(packageRoot, ".arl");
  return join(settings.XDG_CACHE_HOME || join(homeFolder(), ".cache"), "agentic-rl-course");
}
