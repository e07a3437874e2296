import type * as Node from "./package.js";
import { packagesFolder, settings } from "./process.browser.js";

export const packageRoot: typeof Node.packageRoot = `${packagesFolder}agentic-rl-course`;

// eslint-disable-next-line @typescript-eslint/no-require-imports -- An import would be copied into dist/.
export const packageVersion = (require("../../package.json") as { version: string }).version;

/** A bundle cannot read its own code, so whoever makes it says what it was made from. */
export const libraryFingerprint: typeof Node.libraryFingerprint = () =>
  settings.ARL_FINGERPRINT ?? packageVersion;
