import { libraryFingerprint } from "../host/package.js";
import type { RunIdentity } from "../io/run-store.js";
import { backendName, ready } from "../runtime/backend.js";

export { type RunIdentity, RunStore } from "../io/run-store.js";

/** The part of a run's identity that says what made it. `gpu` is for a run that will be made in another process. */
export async function provenance(gpu?: boolean): Promise<Pick<RunIdentity, "library" | "backend">> {
  const here = await ready();
  return { library: libraryFingerprint(), backend: backendName({ ...here, gpu: gpu ?? here.gpu }) };
}
