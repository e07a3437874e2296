// The types for a kernel in a browser. They are the very files that the native kernel reads, so a cell has the same errors.
import { sep } from "node:path";
import mapValues from "lodash/mapValues.js";
import { packageRoot } from "../../host/package.js";
import type { TypeArchive } from "../../kernel/browser/protocol.js";
import { cellHost } from "../../kernel/cell-host.js";
import { libraryName } from "../../kernel/library.js";
import { Project } from "../../kernel/repl/project.js";

const root = packageRoot.replaceAll(sep, "/");

/** Where a file of this install would be if the course were a package in /node_modules. */
function moved(path: string): string {
  const own = path.startsWith(`${root}/`) ? path.slice(root.length) : undefined;
  if (own !== undefined && !own.startsWith("/node_modules/")) return `/node_modules/${libraryName}${own}`;
  return own ?? path.slice(path.indexOf("/node_modules/"));
}

export function typeArchive(): TypeArchive {
  const host = cellHost(() => {
    throw new Error("No cell is run here.");
  }, new Map());
  const files: TypeArchive["files"] = {};
  const readFile = (path: string): string | undefined => {
    const text = host.files.readFile(path);
    if (text !== undefined && (host.isInstalled(path) || path.startsWith(`${root}/`)))
      files[moved(path)] = text;
    return text;
  };
  const { types, typeRoots = [], paths = {} } = host.typeOptions;
  const imports = Object.keys(paths).map((name) => `import "${name}";`);
  new Project({ ...host, folder: root, files: { ...host.files, readFile } }).open(imports.join("\n"));
  return {
    files,
    typeOptions: {
      types,
      typeRoots: typeRoots.map(moved),
      paths: mapValues(paths, (each) => each.map(moved)),
    },
    defaultLib: moved(host.defaultLib),
    globalTypes: host.globalTypes.map(moved),
  };
}
