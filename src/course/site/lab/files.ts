// Keeps each kernel's files the same as those in the file browser, which JupyterLite stores in IndexedDB.
import { Buffer } from "buffer";
import type { Entry } from "../../../host/files.browser.js";
import { messageOf } from "../../../io/errors.js";
import { type Change, workspaceFolder } from "../../../kernel/browser/protocol.js";
import { type Drive, type FileModel, notify } from "./jupyter.js";

type Listener = (changes: Change[]) => void;

export class Files {
  private readonly listeners = new Set<Listener>();
  /** Changes are dealt with in their order. This resolves when none is left. */
  settled: Promise<unknown> = Promise.resolve();
  /** What a kernel is having saved just now. It must not be told, since it may have written more since. */
  private saving?: { path: string; by: Listener };

  /** `published` has the address of each of the course's notebooks, which stands until the learner saves their own. */
  constructor(
    private readonly drive: Drive,
    private readonly published: ReadonlyMap<string, string>,
  ) {
    const otherTabs = new BroadcastChannel("agentic-rl-course files");
    otherTabs.onmessage = ({ data: path }: MessageEvent<string>) => this.refresh(path);
    drive.fileChanged.connect((_, { oldValue, newValue }) => {
      for (const path of [oldValue?.path, newValue?.path].flatMap((each) => each ?? [])) {
        otherTabs.postMessage(path);
        this.refresh(path, this.saving?.path === path ? this.saving.by : undefined);
      }
    });
  }

  /** Tells `listener` of all that there is, and then of each change, until the result is called. */
  follow(listener: Listener): () => void {
    this.listeners.add(listener);
    this.inTurn("Your files could not be read", async () => {
      const changes = [...this.published.keys()].map((path) => this.changeOf(path, null));
      await (
        await this.drive.storage
      ).iterate((model, path) => void changes.push(this.changeOf(path, model)));
      listener(changes);
    });
    return () => this.listeners.delete(listener);
  }

  save([whole, entry]: Change, by: Listener): void {
    const path = whole.slice(workspaceFolder.length + 1);
    this.inTurn(`${path} was not saved`, async () => {
      this.saving = { path, by };
      await (entry ? this.drive.save(path, await modelOf(path, entry)) : this.drive.delete(path));
      this.saving = undefined;
    });
  }

  private refresh(path: string, except?: Listener): void {
    this.inTurn(`${path} could not be read`, async () => {
      const listeners = [...this.listeners].filter((each) => each !== except);
      if (listeners.length === 0) return;
      const change = this.changeOf(path, await (await this.drive.storage).getItem(path));
      for (const listener of listeners) listener([change]);
    });
  }

  private changeOf(path: string, model: FileModel | null): Change {
    const url = this.published.get(path);
    const entry = model ? entryOf(model) : url === undefined ? undefined : { source: url, modifiedMs: 0 };
    return [`${workspaceFolder}/${path}`, entry];
  }

  private inTurn(fault: string, work: () => Promise<void>): void {
    this.settled = this.settled.then(work).catch((error) => notify("error", `${fault}: ${messageOf(error)}`));
  }
}

function entryOf({ type, format, content, last_modified }: FileModel): Entry {
  const modifiedMs = Date.parse(last_modified);
  if (type === "directory") return { modifiedMs };
  const text = format === "json" ? JSON.stringify(content) : (content as string);
  return { source: new Blob([format === "base64" ? Buffer.from(text, "base64") : text]), modifiedMs };
}

/** The drive turns base64 into text or JSON when an editor asks for that. */
async function modelOf(path: string, { source }: Entry): Promise<Partial<FileModel>> {
  if (!source) return { type: "directory", format: "json" };
  const bytes = Buffer.from(await new Blob([source as BlobPart]).arrayBuffer());
  if (path.endsWith(".ipynb"))
    return { type: "notebook", format: "json", content: JSON.parse(bytes.toString()) };
  return { type: "file", format: "base64", content: bytes.toString("base64") };
}
