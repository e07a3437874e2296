// What must hold for the library to run in a browser. test/slow/browser.test.ts runs it in one.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { packageRoot } from "../../src/host/package.js";
import { parseCsvRecords } from "../../src/io/csv-records.js";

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

test("a browser's build of the CSV parser gives the rows and the faults that Node's does", async () => {
  const { outputFiles } = await build({
    ...common,
    entryPoints: ["./dist/io/csv-records.js"],
    globalName: "csv",
  });
  const web = {
    TextEncoder,
    TextDecoder,
    setTimeout,
    clearTimeout,
    atob,
    MessageChannel: class {
      port1 = {};
    },
  };
  const bundled = runInNewContext(`self = globalThis; ${outputFiles[0].text}; csv`, web).parseCsvRecords;
  async function read(parse, text) {
    const rows = [];
    try {
      for await (const row of parse(text, "rows.csv", ["prompt", "answer"])) rows.push(row);
    } catch (error) {
      rows.push(error.message);
    }
    return JSON.parse(JSON.stringify(rows));
  }
  const many = "é,2\n".repeat(20_000);
  for (const text of [
    'Title\r\nPrompt;Answer\r\n"a\nb";1\r\n\r\nc;2',
    `prompt,answer\n${many}x,3`,
    'prompt,answer\na,1\n"b,2\n',
  ]) {
    const rows = await read(parseCsvRecords, text);
    expect(rows.length).toBeGreaterThan(1);
    expect(await read(bundled, text)).toEqual(rows);
  }
});
