import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The folder that holds package.json, in a clone or in an installed package. */
export const packageRoot: string = join(__dirname, "..", "..");

export const packageVersion: string = (
  JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8")) as { version: string }
).version;

let fingerprint: string | undefined;

/** The version, with a hash of the built code and the warm starts, so that it changes when the library is edited. */
export function libraryFingerprint(): string {
  if (fingerprint) return fingerprint;
  const filesIn = (folder: string, pattern: RegExp): string[] =>
    readdirSync(join(packageRoot, folder), { recursive: true, encoding: "utf8" })
      .filter((name) => pattern.test(name))
      .sort()
      .map((name) => join(packageRoot, folder, name));
  const hash = createHash("sha256");
  const files = [...filesIn("dist", /^(?!danfo).*\.js$/), ...filesIn("data", /warm-start|\.safetensors$/)];
  for (const file of files.filter((path) => !path.includes(join("data", "results"))))
    hash.update(readFileSync(file));
  return (fingerprint = `${packageVersion}+${hash.digest("hex").slice(0, 12)}`);
}
