// The kernel's process. Jupyter starts it as `node dist/kernel/main.js CONNECTION_FILE`.
import { StringDecoder } from "node:string_decoder";
import { isRunning } from "../../bin/lock.js";
import { receiveDisplays } from "../display/output.js";
import { sharedCount } from "./cell-host.js";
import { CellRunner } from "./cells.js";
import { offerGlobals } from "./library.js";
import { KernelServer } from "./server.js";
import { Session } from "./session.js";
import { watchForSigint } from "./sigint.js";
import { jupyter } from "./tslab.js";

const cells = new CellRunner();
const session = new Session(cells);
const server = new KernelServer(session, process.argv[2]);

function forwardStream(name: "stdout" | "stderr"): void {
  const stream = process[name];
  const original = stream.write.bind(stream);
  const decoder = new StringDecoder();
  // The terminal that started Jupyter is not where this text appears.
  stream.isTTY = false;
  stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    const text = typeof chunk === "string" ? chunk : decoder.write(Buffer.from(chunk));
    if (!session.publish("stream", { name, text })) original(text);
    const done = rest.at(-1);
    if (typeof done === "function") process.nextTick(done);
    return true;
  };
}

function forwardDisplay(): void {
  jupyter.lastWriteDisplayData = (content, update) =>
    session.publish(update ? "update_display_data" : "display_data", content);
  receiveDisplays((content, update) => jupyter.lastWriteDisplayData(content, update));
}

/** A Jupyter that was killed cannot shut its kernels down. */
function exitWithParent(): void {
  const parent = process.ppid;
  // It may have ended while the kernel was loading. On Windows, this variable is a handle and not a process id.
  const launcher = process.platform === "win32" ? 0 : Number(process.env.JPY_PARENT_PID);
  if (launcher > 0 && !isRunning(launcher)) process.exit(1);
  setInterval(() => process.ppid !== parent && process.exit(1), 2000).unref();
}

async function start(): Promise<void> {
  await watchForSigint(sharedCount);
  process.on("SIGINT", () => cells.noticeInterrupt());
  await server.init();
  forwardStream("stdout");
  forwardStream("stderr");
  forwardDisplay();
  exitWithParent();
  offerGlobals();
  process.on("unhandledRejection", (error) => session.reportStray(error, "promise"));
  process.on("uncaughtException", (error) => session.reportStray(error, "callback"));
}

void start();
