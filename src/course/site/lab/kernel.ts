// The page's side of a kernel. It speaks Jupyter's protocol, and passes the work to a worker.
import { page } from "../../../display/browser/page.js";
import { messageOf } from "../../../io/errors.js";
import { uniqueName } from "../../../io/hash.js";
import {
  type Change,
  type FromWorker,
  type ToWorker,
  workspaceFolder,
} from "../../../kernel/browser/protocol.js";
import { kernelSpec, languageInfo } from "../../../kernel/identity.js";
import type { Files } from "./files.js";
import type { KernelOptions, Message, Signal } from "./jupyter.js";

/** How long a cell has to stop, before the learner is offered a restart. */
const patienceMilliseconds = 3000;

/** What needs no worker, and so is answered while it loads. */
const fixedReplies: Record<string, object> = {
  kernel_info_request: {
    ...{ protocol_version: "5.3", implementation: kernelSpec.name, implementation_version: "" },
    ...{ language_info: languageInfo, banner: kernelSpec.display_name, help_links: [] },
  },
  is_complete_request: { status: "complete" },
  comm_info_request: { comms: {} },
};
const workersRequests = ["execute_request", "complete_request", "inspect_request", "history_request"];

export interface Surroundings {
  /** The address of the worker's script. */
  script: Promise<string>;
  settings: Record<string, string | undefined>;
  files: Files;
  Signal: new (sender: object) => Signal<void>;
}

export class WorkerKernel {
  readonly id: string;
  readonly name: string;
  readonly location: string;
  readonly ready = Promise.resolve();
  readonly disposed: Signal<void>;
  isDisposed = false;

  private connection: Promise<{ worker: Worker; unfollow(): void }>;
  /** The worker takes it as a Stop when this address is revoked. */
  private flag = "";
  /** JupyterLite sends one request at a time. */
  private pending?: { reply(content: object): void; isStuck?: boolean };
  /** Output belongs to the running cell, or else to the last that ran. */
  private cell?: Message;

  constructor(
    private readonly options: KernelOptions,
    private readonly surroundings: Surroundings,
  ) {
    ({ id: this.id, name: this.name, location: this.location } = options);
    this.disposed = new surroundings.Signal(this);
    this.connection = this.connect();
  }

  async handleMessage(request: Message): Promise<void> {
    const type = request.header.msg_type;
    this.send(request, "iopub", "status", { execution_state: "busy" });
    if (type === "execute_request") this.cell = request;
    const content = workersRequests.includes(type) ? await this.ask(request) : fixedReplies[type];
    if (content) this.send(request, "shell", type.replace("request", "reply"), { status: "ok", ...content });
    this.send(request, "iopub", "status", { execution_state: "idle" });
  }

  interrupt(): void {
    const { pending } = this;
    if (pending?.isStuck) {
      this.disconnect();
      this.connection = this.connect();
      return this.fail("Interrupted", "The kernel was restarted, so run the cells above again.");
    }
    void this.post(() => this.nextFlag(true));
    setTimeout(() => {
      if (!pending || pending !== this.pending) return;
      pending.isStuck = true;
      const text =
        "It will stop after the step that it is in. Stop again to restart the kernel, and lose its variables.\n";
      this.output("stream", { name: "stderr", text });
    }, patienceMilliseconds);
  }

  dispose(): void {
    if (this.isDisposed) return;
    this.isDisposed = true;
    this.disconnect();
    this.disposed.emit();
  }

  private async connect(): WorkerKernel["connection"] {
    const { files, settings } = this.surroundings;
    const script = await this.surroundings.script;
    const PWD = [workspaceFolder, this.location].filter(Boolean).join("/");
    const worker = new Worker(script, {
      type: "module",
      name: JSON.stringify({ ...settings, PWD, ARL_WORKER_URL: script }),
    });
    const tell = (message: ToWorker): void => worker.postMessage(message);
    const onFiles = (changes: Change[]): void => tell({ kind: "files", changes });
    worker.onmessage = ({ data: message }: MessageEvent<FromWorker>) => {
      if (message.kind === "output") this.output(message.type, message.content);
      else if (message.kind === "reply") this.pending?.reply(message.content);
      else if (message.kind === "file") files.save(message.change, onFiles);
      else
        page[message.task](message.input as never).then(
          (result) => tell({ kind: "drawn", id: message.id, result }),
          (error) => tell({ kind: "drawn", id: message.id, error: messageOf(error) }),
        );
    };
    worker.onerror = ({ message }) => {
      this.connection = Promise.reject(new Error(message));
      this.fail("Error", `The kernel did not start in this browser. ${message}`);
    };
    tell(this.nextFlag(false));
    return { worker, unfollow: files.follow(onFiles) };
  }

  private disconnect(): void {
    URL.revokeObjectURL(this.flag);
    void this.connection.then((connection) => {
      connection.unfollow();
      connection.worker.terminate();
    });
  }

  private nextFlag(isStop: boolean): ToWorker {
    URL.revokeObjectURL(this.flag);
    this.flag = URL.createObjectURL(new Blob());
    return { kind: "flag", url: this.flag, isStop };
  }

  /** Once the worker is there, and has been told of every file that has changed. */
  private async post(message: () => ToWorker): Promise<void> {
    const { worker } = await this.connection;
    await this.surroundings.files.settled;
    worker.postMessage(message());
  }

  private ask({ header, content }: Message): Promise<object> {
    return new Promise<object>((reply) => {
      this.pending = { reply };
      this.post(() => ({ kind: "request", type: header.msg_type, content })).catch((error: unknown) =>
        this.fail("Error", `The kernel could not be loaded. Save, and reload the page. ${messageOf(error)}`),
      );
    }).finally(() => (this.pending = undefined));
  }

  private fail(ename: string, evalue: string): void {
    const failure = { ename, evalue, traceback: [`${ename}: ${evalue}`] };
    this.output("error", failure);
    this.pending?.reply({ status: "error", ...failure });
  }

  private output(type: string, content: object): void {
    if (this.cell) this.send(this.cell, "iopub", type, content);
  }

  private send({ header: parent }: Message, channel: string, type: string, content: object): void {
    const header = { ...parent, msg_id: uniqueName(), msg_type: type, date: new Date().toISOString() };
    this.options.sendMessage({ header, parent_header: parent, channel, content, metadata: {}, buffers: [] });
  }
}
