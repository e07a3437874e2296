// esbuild's WebAssembly is over 10 MB. The kernel has TypeScript already, and a browser has no packages to bundle.
import { factsOf, readFile } from "../host/files.js";
import { basename, dirname, join } from "../host/paths.js";
import type * as Node from "./bundler.js";

export const bundle: typeof Node.bundle = async (entry) => {
  const { default: ts } = await import("@tslab/typescript-for-tslab");
  const read = (path: string): string => readFile(path).toString();
  const first = "path" in entry ? entry.path : join(entry.folder, "<stdin>.ts");
  const paths = [first];
  const files: string[] = [];
  for (const path of paths) {
    const text = path === first && "contents" in entry ? entry.contents : read(path);
    const compilerOptions = {
      module: ts.ModuleKind.CommonJS,
      target: ts.ScriptTarget.ES2022,
      esModuleInterop: true,
    };
    const { outputText, diagnostics = [] } = path.endsWith(".json")
      ? { outputText: `module.exports = ${text};` }
      : ts.transpileModule(text, { fileName: path, compilerOptions, reportDiagnostics: true });
    for (const { file, start = 0, messageText } of diagnostics) {
      const line = (file?.getLineAndCharacterOfPosition(start).line ?? 0) + 1;
      throw new Error(`${basename(path)}:${line}: ${ts.flattenDiagnosticMessageText(messageText, " ")}`);
    }
    const imports: Record<string, number> = {};
    for (const { fileName } of ts.preProcessFile(outputText, true, true).importedFiles) {
      if (!/^[./]/.test(fileName)) continue;
      const imported = fileOf(fileName, dirname(path));
      imports[fileName] = paths.includes(imported) ? paths.indexOf(imported) : paths.push(imported) - 1;
    }
    files.push(`[${JSON.stringify(imports)}, function (require, module, exports) {\n${outputText}\n}]`);
  }
  return `const files = [${files.join(",\n")}], loaded = [];
    function load(at) {
      if (!loaded[at]) {
        const [imports, run] = files[at], own = (loaded[at] = { exports: {} });
        run((name) => (Object.hasOwn(imports, name) ? load(imports[name]) : require(name)), own, own.exports);
      }
      return loaded[at].exports;
    }
    module.exports = load(0);`;
};

function fileOf(name: string, folder: string): string {
  const path = name.startsWith("/") ? name : join(folder, name);
  const candidates = [path, path.replace(/js$/, "ts"), `${path}.ts`, `${path}.js`, `${path}/index.ts`];
  const found = candidates.find((each) => factsOf(each)?.kind === "file");
  if (!found) throw new Error(`Could not resolve "${name}"`);
  return found;
}
