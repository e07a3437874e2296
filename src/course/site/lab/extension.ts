// The extension that makes JupyterLite the course: its kernel, its figures and the learner's notebooks.
import { loadPlotly } from "../../../display/browser/page.js";
import { settings } from "../../../host/process.browser.js";
import { messageOf } from "../../../io/errors.js";
import { kernelSpec } from "../../../kernel/identity.js";
import { extensionName, type Published, workerFile } from "./contract.js";
import { Files } from "./files.js";
import {
  type Application,
  type Drive,
  type KernelClient,
  type KernelOptions,
  type KernelSpecs,
  notify,
  setScope,
  shared,
} from "./jupyter.js";
import { WorkerKernel } from "./kernel.js";
import { addNewEditions } from "./new-editions.js";
import { joinLinesOnReading } from "./saved-outputs.js";

/** The script is packed by the build, since a plain server would send it as it is. */
async function unpackedScript(url: string): Promise<string> {
  const reply = await fetch(url);
  if (!reply.ok) throw new Error(`${url}: the server answered ${reply.status}.`);
  const text = reply.body!.pipeThrough(new DecompressionStream("gzip"));
  return URL.createObjectURL(
    await new Response(text, { headers: { "content-type": "text/javascript" } }).blob(),
  );
}

async function addNotice({ shell }: Application): Promise<void> {
  const notice = new (await shared("@lumino/widgets")).Widget();
  notice.id = "arl-notice";
  notice.node.textContent =
    "Your work is in this browser only. Clearing this site's data deletes it. Keep copies: File ▸ Download.";
  notice.node.style.cssText = `min-height: ${innerWidth < 720 ? 48 : 24}px; padding: 0 12px; font: var(--jp-ui-font-size1)/24px var(--jp-ui-font-family);
    color: var(--jp-ui-font-color1); background: var(--jp-layout-color2); text-align: center`;
  shell.add(notice, "header");
}

async function plugin(): Promise<object> {
  const { PageConfig } = await shared("@jupyterlab/coreutils");
  const { IKernelSpecs, IKernelClient } = await shared("@jupyterlite/services");
  const { IDefaultDrive } = await shared("@jupyterlab/services");
  const { Signal } = await shared("@lumino/signaling");
  const published = JSON.parse(PageConfig.getOption(extensionName)) as Published;
  const address = (path: string): string => new URL(path, PageConfig.getBaseUrl()).href;
  Object.assign(settings, published.settings, { ARL_PACKAGES_URL: address(published.packages) });
  const script = unpackedScript(address(published.packages + workerFile));

  function activate(app: Application, specs: KernelSpecs, client: KernelClient, drive: Drive): void {
    joinLinesOnReading(drive);
    const notebookAt = (name: string): string => address(`files/${name}`);
    const names = Object.keys(published.notebooks.editions);
    const files = new Files(drive, new Map(names.map((name) => [name, notebookAt(name)])));
    const kernels = new Map<string, WorkerKernel>();
    specs.register({
      spec: { ...kernelSpec, argv: [], resources: {} },
      create(options: KernelOptions) {
        kernels.set(options.id, new WorkerKernel(options, { script, settings, files, Signal }));
        return Promise.resolve(kernels.get(options.id)!);
      },
    });
    // JupyterLite's own interrupt cancels the cells that wait, and never tells the kernel.
    const cancelWaiting = client.interrupt.bind(client);
    client.interrupt = (id) => cancelWaiting(id).then(() => kernels.get(id)?.interrupt());

    void addNotice(app);
    // On a tablet, the list of files would leave the notebook too narrow to read.
    app.commands.commandExecuted.connect((_, { id, result }) => {
      if (innerWidth < 1100 && ["docmanager:open", "filebrowser:go-to-path"].includes(id))
        void result.then(() => app.shell.collapseLeft());
    });
    addNewEditions(drive, published.notebooks, notebookAt).then(
      (changed) => {
        // A notification is cut off at 140 characters.
        for (const { updated, answers } of changed)
          void notify(
            "info",
            `A new edition is beside your copy: ${updated}, with ${answers} of your answers.`,
          );
      },
      (error) => notify("error", `New editions of your notebooks could not be added: ${messageOf(error)}`),
    );
  }
  const requires = [IKernelSpecs, IKernelClient, IDefaultDrive];
  return { id: `${extensionName}:kernel`, autoStart: true, requires, activate };
}

/** For the stand-in of src/setup/lazy-plotly.ts, in place of Plotly's own extension, which holds a second copy of it. */
async function rendererFactory(): Promise<object> {
  const [{ Widget }, plotly] = await Promise.all([shared("@lumino/widgets"), loadPlotly()]);
  const { Plots } = plotly as unknown as { Plots: { resize(element: Element): void } };
  class Figure extends Widget {
    private isDrawn = false;

    async renderModel({ data }: { data: object }): Promise<void> {
      await plotly.newPlot(this.node, Object.values(data)[0]);
      this.isDrawn = true;
    }

    onUpdateRequest(): void {
      if (this.isDrawn && this.node.offsetWidth > 0) Plots.resize(this.node);
    }
  }
  return { createRenderer: () => new Figure() };
}

// A container of webpack's module federation, which is how JupyterLab takes its extensions.
((window as { _JUPYTERLAB?: Record<string, object> })._JUPYTERLAB ??= {})[extensionName] = {
  init: setScope,
  async get() {
    const plugins = [await plugin()];
    return () => ({ __esModule: true, default: plugins });
  },
  rendererFactory,
};
