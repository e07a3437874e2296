// The few parts of JupyterLite 0.8 that the extension uses. They come from the running application, and are never bundled.

export interface Message {
  header: { msg_id: string; msg_type: string; session: string };
  content: unknown;
}

export interface KernelOptions {
  id: string;
  name: string;
  /** The notebook's folder. */
  location: string;
  sendMessage(message: object): void;
}

export interface Signal<Value> {
  connect(slot: (sender: unknown, value: Value) => void): void;
  emit(value: Value): void;
}

export interface FileModel {
  type: "directory" | "notebook" | "file";
  format: "json" | "text" | "base64";
  content: unknown;
  last_modified: string;
}

export interface Drive {
  /** What the learner has saved, by path. The drive's own listing reads all of it again for each folder. */
  storage: Promise<{
    getItem(path: string): Promise<FileModel | null>;
    iterate(visit: (model: FileModel, path: string) => void): Promise<void>;
    keys(): Promise<string[]>;
  }>;
  fileChanged: Signal<Record<"oldValue" | "newValue", { path?: string } | null>>;
  get(path: string, options?: object): Promise<FileModel>;
  save(path: string, model: Partial<FileModel>): Promise<unknown>;
  delete(path: string): Promise<void>;
}

export interface Widget {
  id: string;
  node: HTMLElement;
}

export interface Application {
  commands: { commandExecuted: Signal<{ id: string; result: Promise<unknown> }> };
  shell: { add(widget: Widget, area: string): void; collapseLeft(): void };
}

export interface KernelSpecs {
  register(kernel: { spec: object; create(options: KernelOptions): Promise<object> }): void;
}

export interface KernelClient {
  interrupt(id: string): Promise<void>;
}

interface Shared {
  "@jupyterlab/apputils": {
    Notification: Record<"info" | "error", (text: string, options: { autoClose: false }) => void>;
  };
  "@jupyterlab/coreutils": { PageConfig: { getBaseUrl(): string; getOption(name: string): string } };
  "@jupyterlab/services": { IDefaultDrive: unknown };
  "@jupyterlite/services": { IKernelSpecs: unknown; IKernelClient: unknown };
  "@lumino/signaling": { Signal: new (sender: object) => Signal<void> };
  "@lumino/widgets": { Widget: new () => Widget };
}

/** Webpack's share scope: each package by its versions. */
type Scope = Record<string, Record<string, { get(): Promise<() => unknown> }>>;
let scope: Scope;

export function setScope(given: Scope): void {
  scope = given;
}

export async function shared<Name extends keyof Shared>(name: Name): Promise<Shared[Name]> {
  return (await Object.values(scope[name])[0].get())() as Shared[Name];
}

export async function notify(level: "info" | "error", text: string): Promise<void> {
  (await shared("@jupyterlab/apputils")).Notification[level](text, { autoClose: false });
}
