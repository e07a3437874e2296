// Loads tslab 1.0.22's server with its source repaired. Nothing on disk is changed, so any install of it works.
// The types here describe the few parts of its interior that the kernel uses.
import { readFileSync } from "node:fs";
import Module, { createRequire } from "node:module";
import type { Question } from "./session.js";

/** A ZeroMQ socket. */
export interface Socket {
  sendTimeout: number;
  sendHighWaterMark: number;
}

export interface Message {
  header: { msg_type: string };
  content: unknown;
  createReply(): Message;
  signAndSend(key: string, socket: Socket): void;
}

interface Handler {
  handleKernel(): object;
  handleInspect(request: Question): object;
  handleComplete(request: Question): object;
  close(): void;
}

interface Server {
  connInfo: { key: string };
  iopub: Socket;
  init(): Promise<void>;
  close(): void;
  bindSocket(socket: Socket, port: number): Promise<void>;
  handleExecute(socket: Socket, request: Message): Promise<void>;
  publishStatus(status: "busy" | "idle", request: Message): void;
}

const fromTslab = createRequire(createRequire(__filename).resolve("tslab"));

type Patch = [original: string, replacement: string];

/** Evaluates one of tslab's files with patches applied, and makes that the copy which `require` gives. */
function loadPatched<Exports>(name: string, patches: Patch[]): Exports {
  const filename = fromTslab.resolve(name);
  const source = patches.reduce(
    (text, [original, replacement]) => {
      const parts = text.split(original);
      if (parts.length !== 2)
        throw new Error(`${filename} is not from tslab 1.0.22: no single "${original}".`);
      return parts.join(replacement);
    },
    readFileSync(filename, "utf8"),
  );
  const paths = fromTslab.resolve.paths("tslab");
  const patched = Object.assign(new Module(filename), { filename, paths, loaded: true });
  fromTslab.cache[filename] = patched;
  (patched as unknown as { _compile(source: string, filename: string): void })._compile(source, filename);
  return patched.exports as Exports;
}

export const jupyter = loadPatched<{
  JupyterHandlerImpl: new () => Handler;
  ZmqServer: new (handler: Handler, connectionFile: string) => Server;
  /** Where `tslab.display` sends its output. */
  lastWriteDisplayData: (content: object, update: boolean) => void;
}>("./jupyter.js", [
  // JupyterLab asks for history and opens comms, and each request would print a warning under a cell.
  ["console.warn(`unknown msg_type: ${msg.header.msg_type}`);", "this.handleOther?.(sock, msg);"],
  [
    "// comm is not supported in tslab now. Returns an empty comms.",
    'reply.header.msg_type = "comm_info_reply";',
  ],
  ["{ comms: {} }", '{ status: "ok", comms: {} }'],
  // Sending on a socket that is still binding throws, so no request may be read until all five are bound.
  ["await sock.bind(addr);", "sock.bindSync(addr);"],
]);
