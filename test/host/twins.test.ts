// The browser's side of the host, against Node's.
import { createHash } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { inspect } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import * as browserFiles from "../../src/host/files.browser.js";
import * as nodeFiles from "../../src/host/files.js";
import { hasher } from "../../src/host/hashes.browser.js";
import * as paths from "../../src/host/paths.browser.js";
import * as values from "../../src/host/values.browser.js";

const seeded = { seed: 20, numRuns: 200 };

test("hashes are Node's, so a seed gives the same draws and a run has the same name", () => {
  const parts = fc.array(fc.oneof(fc.string({ unit: "binary" }), fc.uint8Array({ maxLength: 200 })));
  fc.assert(
    fc.property(fc.constantFrom("sha256", "sha1"), parts, (algorithm, given) => {
      const digest = (hash) => [...given.reduce((all, part) => all.update(part), hash).digest()];
      expect(digest(hasher(algorithm))).toEqual(digest(createHash(algorithm)));
    }),
    seeded,
  );
});

test("paths are joined and resolved as on Linux", () => {
  const path = fc
    .array(fc.constantFrom("a", "b.c", "..", ".", "é f"), { minLength: 1 })
    .map((parts) => parts.join("/"));
  fc.assert(
    fc.property(path, path, (first, second) => {
      expect(paths.join(first, second)).toBe(posix.join(first, second));
      expect(paths.resolve(first, second)).toBe(posix.resolve("/", first, second));
    }),
    seeded,
  );
});

test("values print as in Node", () => {
  fc.assert(
    fc.property(fc.anything({ withMap: true, withSet: true, withDate: true }), (value) => {
      expect(values.inspect(value, { depth: 4 })).toBe(inspect(value, { depth: 4 }));
    }),
    seeded,
  );
});

test("the same steps leave the same files in memory as on a disk, and fail at the same ones", async () => {
  const path = fc.constantFrom("a", "b", "a/x", "a/y", "a/x/z");
  const step = fc.oneof(
    fc.tuple(fc.constant("write"), path, fc.string(), fc.constantFrom("w", "wx", "a")),
    fc.tuple(fc.constantFrom("createFolder", "removeFolder", "removeFile"), path),
  );
  async function outcomes(files, root, steps) {
    const failed = [];
    for (const [name, at, ...rest] of steps)
      failed.push(
        await (async () => files[name](join(root, at), ...rest))().then(
          () => false,
          () => true,
        ),
      );
    const read = (at) =>
      files.factsOf(at).kind === "file"
        ? [files.factsOf(at).size, files.readFile(at).toString()]
        : Object.fromEntries(files.listFolder(at).map((name) => [name, read(join(at, name))]));
    // Whether it is an error to remove what lies under a file differs among Node's versions.
    return { failed: failed.filter((_, at) => !steps[at][0].startsWith("remove")), files: read(root) };
  }
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 4 }), async (steps) => {
      const disk = mkdtempSync(join(tmpdir(), "arl-twins-"));
      const expected = await outcomes(nodeFiles, disk, steps).finally(() =>
        rmSync(disk, { recursive: true }),
      );
      expect(await outcomes(browserFiles, browserFiles.createScratchFolder("twins-"), steps)).toEqual(
        expected,
      );
    }),
    seeded,
  );
});
