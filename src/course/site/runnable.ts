// The course that runs in a browser: JupyterLite, with the course's notebooks, extensions and kernel.
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { libraryFingerprint } from "../../host/package.js";
import { formats } from "../../io/formats.js";
import { sha256 } from "../../io/hash.js";
import { run } from "../../io/programs.js";
import { inScratchFolder, makeFolder } from "../../io/write.js";
import { kernelSpec } from "../../kernel/identity.js";
import { editionOf, notebookSchema, stubsOf } from "../../setup/editions.js";
import { labExtensionName, labExtensionScript } from "../../setup/lab-extension.js";
import { unusedExtensions } from "../../setup/lab.js";
import { plotlyExtensionName, plotlyStandIn } from "../../setup/lazy-plotly.js";
import type { SiteTools } from "../../setup/optional-tools.js";
import { listMasters } from "../notebook/masters.js";
import { browserPackages, bundleForBrowser, type Folder } from "./browser-packages.js";
import { extensionName, type Published } from "./lab/contract.js";

/** `root` holds syllabus/ and notebooks/. */
export async function writeRunnableCourse({ python }: SiteTools, root: string, out: string): Promise<void> {
  const flags = ["--apps", "lab", "--no-sourcemaps", "--output-dir", out];
  // It takes settings from the folder that it runs in, and leaves a database there.
  await inScratchFolder("lite", (cwd) =>
    run(python, ["-I", "-X", "utf8", "-m", "jupyterlite_core", "build", ...flags], { cwd }),
  );

  const files: Folder = new Map();
  const packages = await browserPackages(root);
  const folder = `packages/${sha256(...packages.values()).slice(0, 12)}/`;
  for (const [path, contents] of packages) files.set(folder + path, contents);
  const published: Published = {
    packages: folder,
    settings: { ARL_FINGERPRINT: libraryFingerprint() },
    notebooks: addNotebooks(files, root),
  };

  const config = JSON.parse(readFileSync(join(out, "jupyter-lite.json"), "utf8")) as Record<string, object>;
  Object.assign(config["jupyter-config-data"], {
    appName: "Agentic RL in TypeScript",
    defaultKernelName: kernelSpec.name,
    contentsAllJsonFile: "all.json",
    federated_extensions: await addExtensions(files),
    // The service worker gives files to kernels of another kind, and would only be one more cache to go stale.
    disabledExtensions: [
      ...unusedExtensions,
      ...["service-worker-manager", "lsp-connection-manager"].map(
        (name) => `@jupyterlite/application-extension:${name}`,
      ),
    ],
    settingsOverrides: {
      "@jupyterlab/docmanager-extension:plugin": { autosaveInterval: 2 },
      "@jupyterlab/apputils-extension:themes": { "adaptive-theme": true },
      "@jupyterlab/notebook-extension:tracker": { codeCellConfig: { lineWrap: true } },
    },
    [extensionName]: published,
  });
  files.set("jupyter-lite.json", JSON.stringify(config, null, 2));

  for (const [path, contents] of files) {
    makeFolder(dirname(join(out, path)));
    writeFileSync(join(out, path), contents);
  }
}

function addNotebooks(files: Folder, root: string): Published["notebooks"] {
  const record: Published["notebooks"] = { version: formats.workspace, editions: {}, stubs: [] };
  const now = new Date().toISOString();
  const content = listMasters(root).map((master) => {
    const name = `${master.name}.ipynb`;
    const notebook = notebookSchema.parse(JSON.parse(readFileSync(master.notebookFile, "utf8")));
    record.editions[name] = editionOf(notebook);
    record.stubs.push(...stubsOf(notebook));
    // As Jupyter's server marks a notebook that it has signed. The saved diagrams would be hidden otherwise.
    for (const cell of notebook.cells) if (cell.cell_type === "code") cell.metadata.trusted = true;
    const text = `${JSON.stringify(notebook, null, 1)}\n`;
    files.set(`files/${name}`, text);
    const facts = { size: Buffer.byteLength(text), created: now, last_modified: now, writable: true };
    return { name, path: name, type: "notebook", content: null, format: null, mimetype: null, ...facts };
  });
  files.set("api/contents/all.json", JSON.stringify({ type: "directory", content }));
  return record;
}

/** Gives their entries for jupyter-lite.json. */
async function addExtensions(files: Folder): Promise<object[]> {
  const add = (name: string, kind: "extension" | "mimeExtension", script: string): object => {
    const load = `${sha256(script).slice(0, 12)}.js`;
    files.set(`extensions/${name}/${load}`, script);
    return { name, load, [kind]: "./extension" };
  };
  const { code, licences } = await bundleForBrowser("course/site/lab/extension.js", "iife");
  files.set(`extensions/${extensionName}/LICENSES.txt`, licences);
  return [
    add(extensionName, "extension", code),
    add(labExtensionName, "extension", labExtensionScript),
    add(
      plotlyExtensionName,
      "mimeExtension",
      plotlyStandIn(`() => containers["${extensionName}"].rendererFactory()`),
    ),
  ];
}
