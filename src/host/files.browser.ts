// A browser's files. Installed packages are read from the web server, and all else is kept in memory.
import { Buffer } from "buffer";
import type * as Node from "./files.js";
import { dirname, resolve } from "./paths.browser.js";
import { installedAt, packagesFolder } from "./process.browser.js";

/** A file's bytes, or the address that has them. Only a worker can read a Blob without waiting. */
export type Source = Uint8Array | Blob | string;

/** Without a source, it is a folder. */
export interface Entry {
  source?: Source;
  modifiedMs: number;
}

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

const entries = new Map<string, Entry>([["/", { modifiedMs: 0 }]]);
const fetched = new Map<string, Uint8Array | undefined>();
let onChange: ((path: string, entry: Entry | undefined) => void) | undefined;

/** Puts a file or folder in place, with the folders above it, or with no entry takes it away. No one is told. */
export function mount(path: string, entry: Entry | undefined): void {
  if (!entry) return void within(path).forEach((each) => entries.delete(each));
  entries.set(path, entry);
  if (!entries.has(dirname(path))) mount(dirname(path), { modifiedMs: entry.modifiedMs });
}

/** Has `listener` told of what the library writes and removes. */
export function watch(listener: NonNullable<typeof onChange>): void {
  onChange = listener;
}

/** All that is here, in a form that another worker is given without a copy. */
export function sharedEntries(): [string, Entry][] {
  for (const entry of entries.values())
    if (entry.source instanceof Uint8Array) entry.source = new Blob([entry.source as BlobPart]);
  return [...entries];
}

export function change(path: string, entry: Entry | undefined): void {
  mount(path, entry);
  onChange?.(path, entry);
}

function within(path: string): string[] {
  return [...entries.keys()].filter((each) => each === path || each.startsWith(`${path}/`));
}

function failure(code: string, path: string): Error {
  return Object.assign(new Error(`${code}: ${path}`), { code });
}

/** The library reads files without waiting, and this is a browser's one way to. A page may not ask for bytes. */
function download(url: string): Uint8Array | undefined {
  if (fetched.has(url)) return fetched.get(url);
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.overrideMimeType("text/plain; charset=x-user-defined");
  request.send();
  const { status, responseText: text } = request;
  if (status >= 500) throw new Error(`${url}: the server answered ${status}.`);
  const bytes = status === 200 ? Buffer.from(text, "latin1") : undefined;
  return fetched.set(url, bytes).get(url);
}

function find(path: string): Entry | undefined {
  const whole = resolve(path);
  if (!whole.startsWith(packagesFolder)) return entries.get(whole);
  const source = download(installedAt(whole.slice(packagesFolder.length)));
  // A web server lists no folder, so one that must be listed holds its own list.
  const isFolder = !/\.\w+$/.test(whole) && exists(`${whole}/${folderList}`);
  return isFolder ? { modifiedMs: 0 } : source && { source, modifiedMs: 0 };
}

const folderList = "folder.json";

function contentsOf(path: string): Uint8Array | Blob {
  const entry = find(path);
  const contents = typeof entry?.source === "string" ? download(entry.source) : entry?.source;
  if (!contents) throw failure(entry && !entry.source ? "EISDIR" : "ENOENT", path);
  return contents;
}

function bytesOf(path: string, start = 0, end?: number): Buffer {
  const contents = contentsOf(path);
  if (!(contents instanceof Blob)) return Buffer.from(contents.subarray(start, end));
  return Buffer.from(new FileReaderSync().readAsArrayBuffer(contents.slice(start, end)));
}

export const exists = (path: string): boolean => find(path) !== undefined;

export const factsOf: typeof Node.factsOf = (path) => {
  const entry = find(path);
  if (!entry?.source) return entry && { kind: "folder", size: 0, modifiedMs: entry.modifiedMs };
  const contents = contentsOf(path);
  const size = contents instanceof Blob ? contents.size : contents.length;
  return { kind: "file", size, modifiedMs: entry.modifiedMs };
};

export const readFile: typeof Node.readFile = (path) => bytesOf(path);

export const readPieces: typeof Node.readPieces = async function* (path) {
  for (let at = 0, piece; (piece = bytesOf(path, at, (at += 1 << 22))).length > 0;)
    yield await Promise.resolve(piece);
};

export const readInto: typeof Node.readInto = (path, bytes, position) => {
  const piece = bytesOf(path, position, position + bytes.length);
  bytes.set(piece);
  return piece.length;
};

export const listFolder: typeof Node.listFolder = (path) => {
  const folder = resolve(path);
  if (folder.startsWith(packagesFolder))
    return JSON.parse(readFile(`${folder}/${folderList}`).toString()) as string[];
  if (factsOf(folder)?.kind !== "folder") throw failure(exists(folder) ? "ENOTDIR" : "ENOENT", path);
  const inside = [...entries.keys()].filter((each) => each !== folder && dirname(each) === folder);
  return inside.map((each) => each.slice(each.lastIndexOf("/") + 1));
};

export const createFolder: typeof Node.createFolder = (path) => {
  const folder = resolve(path);
  if (folder.startsWith(packagesFolder)) throw failure("EROFS", path);
  if (entries.get(folder)?.source) throw failure("EEXIST", path);
  if (entries.has(folder)) return;
  createFolder(dirname(folder));
  change(folder, { modifiedMs: Date.now() });
};

let scratchFolders = 0;

export const createScratchFolder: typeof Node.createScratchFolder = (prefix) => {
  const folder = `/tmp/${prefix}${++scratchFolders}`;
  createFolder(folder);
  return folder;
};

export const write: typeof Node.write = async (path, contents, flag) => {
  const file = resolve(path);
  if (factsOf(dirname(file))?.kind !== "folder") throw failure("ENOENT", path);
  if (flag === "wx" && exists(file)) throw failure("EEXIST", path);
  if (factsOf(file)?.kind === "folder") throw failure("EISDIR", path);
  const pieces = flag === "a" && exists(file) ? [readFile(file)] : [];
  try {
    if (typeof contents === "string" || contents instanceof Uint8Array) pieces.push(Buffer.from(contents));
    else for await (const piece of contents) pieces.push(Buffer.from(piece));
  } finally {
    change(file, { source: Buffer.concat(pieces), modifiedMs: Date.now() });
  }
};

/** Of a file. */
export function rename(from: string, to: string): Promise<void> {
  const entry = entries.get(resolve(from));
  if (!entry) return Promise.reject(failure("ENOENT", from));
  if (factsOf(to)?.kind === "folder") return Promise.reject(failure("EISDIR", to));
  removeFile(from);
  change(resolve(to), entry);
  return Promise.resolve();
}

export const removeFolder: typeof Node.removeFolder = (path) => {
  if (entries.has(resolve(path))) change(resolve(path), undefined);
};

export const removeFile: typeof Node.removeFile = (path) => {
  if (factsOf(path)?.kind === "folder") throw failure("EISDIR", path);
  removeFolder(path);
};
