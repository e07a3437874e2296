// The kernel's side of Jupyter's protocol. tslab's server keeps the sockets and the signing.
import { setTimeout as sleep } from "node:timers/promises";
import { languageInfo } from "./identity.js";
import { executeRequest, type Question, type Session } from "./session.js";
import { jupyter, type Message, type Socket } from "./tslab.js";

/** After a failure, how long cells that were sent together with it have to arrive and be cancelled. */
const stragglerMilliseconds = 100;

class Handler extends jupyter.JupyterHandlerImpl {
  constructor(private readonly session: Session) {
    super();
  }

  override handleKernel(): object {
    return { ...super.handleKernel(), status: "ok", language_info: languageInfo };
  }

  override handleInspect(question: Question): object {
    return this.session.inspect(question);
  }

  override handleComplete(question: Question): object {
    return this.session.complete(question);
  }

  override close(): void {}
}

export class KernelServer extends jupyter.ZmqServer {
  private queue: Promise<unknown> = Promise.resolve();
  private received = 0;
  private cancelledUpTo = 0;

  constructor(
    private readonly session: Session,
    connectionFile: string,
  ) {
    super(new Handler(session), connectionFile);
  }

  /** By default ZeroMQ drops messages in a burst, the one that ends the cell among them. */
  override bindSocket(socket: Socket, port: number): Promise<void> {
    socket.sendTimeout = 0;
    socket.sendHighWaterMark = 0;
    return super.bindSocket(socket, port);
  }

  override async handleExecute(socket: Socket, request: Message): Promise<void> {
    const position = ++this.received;
    const turn = this.queue.then(async () => {
      const reply = position <= this.cancelledUpTo ? { status: "aborted" } : await this.execute(request);
      this.send(socket, request, "execute_reply", reply);
    });
    // The pause lets this cell's "idle" go out before the next cell's "busy".
    this.queue = turn.catch(() => undefined).then(() => sleep(0));
    await turn;
  }

  /** Any request that tslab does not know. A client waits for the reply to this one. */
  handleOther(socket: Socket, request: Message): void {
    if (request.header.msg_type === "history_request")
      this.send(socket, request, "history_reply", this.session.history(request.content));
  }

  /** Work that a cell left running must not keep the process alive. */
  override close(): void {
    this.session.close();
    super.close();
    setTimeout(() => process.exit(0), 100).unref();
  }

  private async execute(request: Message): Promise<object> {
    const content = executeRequest.parse(request.content);
    this.publishStatus("busy", request);
    const reply = await this.session.execute(content, (...output) =>
      this.send(this.iopub, request, ...output),
    );
    if (reply.status === "error" && content.stop_on_error) {
      // Only cells sent before this reply are cancelled. Any sent after it run, however soon.
      await sleep(stragglerMilliseconds);
      this.cancelledUpTo = this.received;
    }
    return reply;
  }

  private send(socket: Socket, request: Message, type: string, content: object): void {
    const message = request.createReply();
    message.header.msg_type = type;
    message.content = content;
    message.signAndSend(this.connInfo.key, socket);
  }
}
