// The kernel in a browser's worker.
import { page } from "../../display/browser/page.js";
import { receiveDisplays } from "../../display/output.js";
import { mount, watch } from "../../host/files.browser.js";
import { installedAt, workingFolder } from "../../host/process.browser.js";
import { messageOf } from "../../io/errors.js";
import { ready } from "../../runtime/backend.js";
import { streams, types } from "../cell-host.browser.js";
import { CellRunner } from "../cells.js";
import { offerGlobals } from "../library.js";
import { executeRequest, type Question, Session } from "../session.js";
import { limitedStreams, redirectConsole } from "./console.js";
import { watchFlag } from "./interrupts.js";
import { cacheIfModel, mountCachedModels } from "./model-cache.js";
import { type FromWorker, type ToWorker, workspaceFolder } from "./protocol.js";

const send = (message: FromWorker): void => postMessage(message);

async function start(): Promise<{ cells: CellRunner; session: Session }> {
  mount(workingFolder(), { modifiedMs: 0 });
  // It is packed by the build, since a plain server would send it as it is.
  const packed = await fetch(installedAt("types.bin"));
  if (!packed.ok) throw new Error(`${packed.url}: the server answered ${packed.status}.`);
  Object.assign(types, await new Response(packed.body!.pipeThrough(new DecompressionStream("gzip"))).json());
  await mountCachedModels().catch(() => undefined);
  await ready();

  const cells = new CellRunner();
  const session = new Session(cells);
  streams.write = limitedStreams((name, text) => session.publish("stream", { name, text }));
  redirectConsole((name, text) => streams.write(name, text));
  receiveDisplays((content, update) =>
    session.publish(update ? "update_display_data" : "display_data", content),
  );
  offerGlobals();
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    session.reportStray(event.reason, "promise");
  });
  addEventListener("error", (event) => {
    event.preventDefault();
    session.reportStray(event.error, "callback");
  });
  return { cells, session };
}

watch((path, entry) => {
  if (path.endsWith(".partial")) return;
  if (path.startsWith(`${workspaceFolder}/`)) send({ kind: "file", change: [path, entry] });
  else if (entry)
    cacheIfModel(path, entry).catch((error: unknown) =>
      console.warn(`The browser did not keep the model, so it will be downloaded again: ${messageOf(error)}`),
    );
});

const drawings = new Map<number, (answer: { result?: unknown; error?: string }) => void>();
let drawn = 0;
for (const task of Object.keys(page) as (keyof typeof page)[])
  page[task] = (input: unknown) =>
    new Promise<never>((resolve, reject) => {
      drawings.set(++drawn, ({ result, error }) =>
        error ? reject(new Error(error)) : resolve(result as never),
      );
      send({ kind: "draw", id: drawn, task, input: JSON.parse(JSON.stringify(input)) });
    });

const started = start();

async function answer(type: string, content: unknown): Promise<object> {
  const { session } = await started;
  if (type === "complete_request") return session.complete(content as Question);
  if (type === "inspect_request") return session.inspect(content as Question);
  if (type === "history_request") return session.history(content);
  return session.execute(executeRequest.parse(content), (type, content) =>
    send({ kind: "output", type, content: JSON.parse(JSON.stringify(content)) as object }),
  );
}

function failedToStart(error: unknown): object {
  const evalue = `The kernel could not answer. Save, and reload the page. ${messageOf(error)}`;
  const failure = { ename: "Error", evalue, traceback: [evalue] };
  send({ kind: "output", type: "error", content: failure });
  return { status: "error", ...failure };
}

addEventListener("message", ({ data: message }: MessageEvent<ToWorker>) => {
  if (message.kind === "request")
    void answer(message.type, message.content)
      .catch(failedToStart)
      .then((content) => send({ kind: "reply", content }));
  else if (message.kind === "files") for (const change of message.changes) mount(...change);
  else if (message.kind === "flag") {
    watchFlag(message.url, message.isStop);
    void started.then(({ cells }) => cells.noticeInterrupt());
  } else {
    drawings.get(message.id)!(message);
    drawings.delete(message.id);
  }
});
