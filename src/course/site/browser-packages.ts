// What a kernel in a browser reads in place of node_modules: its script, its types, and the files that packages fetch.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { packageRoot } from "../../host/package.js";
import { libraryName } from "../../kernel/library.js";
import { listMasters } from "../notebook/masters.js";
import { workerFile } from "./lab/contract.js";
import { typeArchive } from "./type-archive.js";

/** Each file's contents, by its path. */
export type Folder = Map<string, string | Uint8Array>;

const fetchedFiles = {
  "@tensorflow/tfjs-backend-wasm": ["dist/tfjs-backend-wasm-simd.wasm"],
  "@jitl/quickjs-wasmfile-release-sync": ["dist/emscripten-module.wasm"],
  "plotly.js-dist-min": ["plotly.min.js", "LICENSE"],
};

/** One of dist's modules with all that it imports, and the licence of each package in it. */
export async function bundleForBrowser(
  entry: string,
  format: "esm" | "iife",
): Promise<{ code: string; licences: string }> {
  const { outputFiles, metafile } = await build({
    ...{ absWorkingDir: packageRoot, entryPoints: [`./dist/${entry}`], format, target: "es2022" },
    // Names stay, for they appear in errors and in printed values.
    ...{ bundle: true, write: false, metafile: true, minifyWhitespace: true, minifySyntax: true },
    logLevel: "error",
  });
  const packages = Object.keys(metafile.inputs).flatMap(
    (input) => /^[^(]*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? [],
  );
  const licences = [...new Set(packages)].sort().map((folder) => licenceOf(join(packageRoot, folder)));
  return { code: outputFiles[0].text, licences: licences.join(`\n\n${"=".repeat(80)}\n\n`) };
}

function licenceOf(folder: string): string {
  const read = (name: string): string => readFileSync(join(folder, name), "utf8");
  const { name, version, license } = JSON.parse(read("package.json")) as Record<string, string>;
  const texts = readdirSync(folder).filter(
    (file) => /^(licen[cs]e|notice)/i.test(file) && statSync(join(folder, file)).isFile(),
  );
  return [`${name} ${version} (${license})`, ...texts.map(read)].join("\n\n");
}

/** `root` holds syllabus/. */
export async function browserPackages(root: string): Promise<Folder> {
  const files: Folder = new Map();
  const worker = await bundleForBrowser("kernel/browser/worker.js", "esm");
  files.set(workerFile, gzipSync(`${worker.code}\n//# sourceURL=${libraryName}.js`));
  files.set("LICENSES.txt", worker.licences);
  files.set("types.bin", gzipSync(JSON.stringify(typeArchive())));

  for (const [name, paths] of Object.entries(fetchedFiles)) {
    const folder = dirname(require.resolve(`${name}/package.json`));
    for (const path of paths) files.set(`${name}/${path}`, readFileSync(join(folder, path)));
  }

  const add = (from: string, path: string): void =>
    void files.set(`${libraryName}/${path.replaceAll(sep, "/")}`, readFileSync(join(from, path)));
  const namesIn = (folder: string): string[] => readdirSync(folder, { recursive: true, encoding: "utf8" });
  for (const path of ["LICENSE", "NOTICE.md", "dist/danfo/index.js", "dist/danfo/LICENSES.txt"])
    add(packageRoot, path);
  for (const name of namesIn(join(packageRoot, "data")))
    if (/\.(json|jsonl|csv|wasm|safetensors)$/.test(name)) add(packageRoot, join("data", name));
  for (const name of readdirSync(join(root, "syllabus")))
    if (name.endsWith(".json")) add(root, join("syllabus", name));

  // `revealSolution` reads the masters. A web server would send a .ts file as video, which does no harm.
  const masters = listMasters(root).map(({ file }) => file);
  for (const kind of ["chapters", "labs"].filter((each) => existsSync(join(root, "syllabus", each)))) {
    const names = masters.filter((file) => basename(dirname(file)) === kind).map((file) => basename(file));
    for (const name of names) add(root, join("syllabus", kind, name));
    files.set(`${libraryName}/syllabus/${kind}/folder.json`, JSON.stringify(names));
  }
  return files;
}
