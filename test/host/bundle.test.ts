// What must hold for the library to run in a browser. test/slow/site.test.ts runs it in one.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { packageRoot } from "../../src/host/package.js";

const { browser } = JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8"));
const common = { absWorkingDir: packageRoot, bundle: true, write: false, metafile: true, logLevel: "silent" };

test("package.json puts each .browser.ts file in the place of another", () => {
  const twins = readdirSync(join(packageRoot, "src"), { recursive: true }).filter((name) =>
    name.endsWith(".browser.ts"),
  );
  expect(
    Object.values(browser)
      .filter((path) => path.startsWith("./"))
      .sort(),
  ).toEqual(twins.map((name) => `./dist/${name.replace(/ts$/, "js")}`).sort());
});

test.each(["index.js", "kernel/browser/worker.js", "course/site/lab/extension.js"])(
  "a browser's %s reaches none of Node's modules or globals",
  async (entry) => {
    const globals = ["process", "Buffer", "__dirname", "__filename", "setImmediate", "global"];
    const { outputFiles, metafile } = await build({
      ...{ ...common, entryPoints: [`./dist/${entry}`], packages: "external", platform: "browser" },
      define: Object.fromEntries(globals.map((name) => [name, `NODE_ONLY_${name}`])),
    });
    const imports = Object.entries(metafile.inputs).flatMap(([file, { imports }]) =>
      imports.map(({ path }) => `${file} imports ${path}`),
    );
    expect(imports.length).toBeGreaterThan(20);
    expect(imports.filter((line) => line.includes(" node:"))).toEqual([]);
    expect(outputFiles[0].text.match(/.*NODE_ONLY_.*/g)).toBeNull();
  },
);
