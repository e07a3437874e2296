// What the build of the runnable course and its extension agree on.
import type { z } from "zod";
import type { editionsSchema } from "../../../setup/editions.js";

export const extensionName = "agentic-rl-course-kernel";
export const workerFile = "worker.bin";

/** In jupyter-lite.json, under the extension's name. */
export interface Published {
  /** The folder that stands for node_modules. Its name changes with its contents, so no cache mixes two versions. */
  packages: string;
  /** What a local install takes from the environment. */
  settings: Record<string, string>;
  notebooks: z.output<typeof editionsSchema>;
}
