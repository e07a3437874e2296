// What set-up and the loader of native TensorFlow agree on. It imports no tfjs, so that set-up starts quickly.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../host/package.js";
import { sha256 } from "../io/hash.js";
import { stateFolder } from "./state.js";

/** The package finds tfjs under this global key, so that it extends our copy and never loads another. */
export const sharedTfjsKey = "agentic-rl-course.tfjs";

export function nativePaths(): { package: string; binding: string; failure: string } {
  const folder = join(stateFolder(), "tfjs-node-gpu");
  return {
    package: folder,
    binding: join(folder, "tfjs_binding.node"),
    /** Set-up's explanation of why there is no binding. */
    failure: join(stateFolder(), "native-failure.txt"),
  };
}

/** Changes with the code in native/, and the binding is then built again. */
export function nativeSourcesDigest(): string {
  const folder = join(packageRoot, "native");
  const files = readdirSync(folder)
    .sort()
    .map((name) => readFileSync(join(folder, name)));
  return sha256(...files).slice(0, 16);
}
