// Opens the course in JupyterLab.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join, resolve } from "node:path";
import { InputError } from "../io/errors.js";
import { kernelSpec } from "../kernel/identity.js";
import { describeChanges } from "./editions.js";
import { configureJupyter, type Jupyter, quickStart, runPython, writeJson } from "./jupyter.js";
import { addLabExtension } from "./lab-extension.js";
import { deferPlotly } from "./lazy-plotly.js";
import { copiesOf, defaultWorkspace, fillWorkspace } from "./workspace.js";

export interface LabOptions {
  /** Whether to open the user's browser. */
  browser: boolean;
  /** By default, the first free port from 8888 up. */
  port?: number;
  workspace?: string;
}

/** Python to run before the server's extensions load, and after, when it is called `server`. */
export interface ServerCode {
  before: string;
  after: string;
}

/**
 * JupyterLab, with changes that shorten its start by seconds. Its first argument is the notebook that it
 * will open, if any.
 */
const labProgram = ({ before, after }: ServerCode): string => `
import gc, os, threading
gc.disable()
from tornado.ioloop import IOLoop
from tornado.web import authenticated
from jupyter_server.services.nbconvert.handlers import NbconvertRootHandler
from jupyterlab import commands

# It would run yarn, to learn a registry that only a rebuild needs.
commands._yarn_config = lambda logger: {"yarn config": {}, "npm config": {}}
# It would load every exporter to list them. These need no other program.
exports = {name: {"output_mimetype": f"text/{name}"} for name in ["html", "markdown"]}
NbconvertRootHandler.get = authenticated(lambda handler: handler.finish(exports))

from jupyterlab.labapp import LabApp
first, *settings = sys.argv[1:]
${before}
server = LabApp.initialize_server(argv=settings)
${after}
# The kernel starts while the browser loads, and not after it.
if first:
    session = {"path": first, "name": first, "type": "notebook", "kernel_name": "${kernelSpec.name}"}
    IOLoop.current().add_callback(server.session_manager.create_session, **session)
gc.freeze()
gc.enable()
server.start()

# A request that is under way when the server stops can leave an idle thread, which Python would wait for for ever.
deadline = threading.Timer(5, os._exit, [0])
deadline.daemon = True
deadline.start()
`;

/** Each costs time at the start. The kernel has no debugger or language server, and only the notebook build uses jupytext. */
const unusedServerExtensions = ["jupyter_lsp", "jupyterlab_jupytext"];
export const unusedExtensions = [
  ...[
    "debugger",
    "extensionmanager",
    "help",
    "hub",
    "inspector",
    "logconsole",
    "lsp",
    "pluginmanager",
    "vega5",
    "workspaces",
  ].map((name) => `@jupyterlab/${name}-extension`),
  "@jupyterlab/apputils-extension:announcements",
  "@jupyterlab/apputils-extension:splash",
  "@jupyterlab/notebook-extension:language-server",
  "@jupyterlab/fileeditor-extension:language-server",
  "jupyterlab-jupytext",
];

/** Runs JupyterLab until the user stops it. */
export async function runLab(options: LabOptions): Promise<void> {
  const jupyter = await configureJupyter();
  await configureInterface(jupyter);
  await deferPlotly(jupyter);
  await addLabExtension(jupyter);
  const workspace = resolve(options.workspace ?? defaultWorkspace());
  const { written, changed } = await fillWorkspace(workspace);
  if (changed.length > 0) process.stderr.write(describeChanges(changed));
  process.stderr.write(`Your notebooks are in ${workspace}\nStarting JupyterLab. Ctrl-C stops it.\n`);
  const map = copiesOf("course-map.ipynb", workspace).latest;
  // Signing ends long before a browser can ask for a notebook.
  await Promise.all([trust(written, jupyter), serve(jupyter, workspace, `/lab/tree/${map}`, options)]);
}

/** Serves `folder` on this machine alone, opened at `page`, until the user stops it. */
export async function serve(
  jupyter: Jupyter,
  folder: string,
  page: string,
  options: LabOptions,
  code: ServerCode = { before: "", after: "" },
): Promise<void> {
  const notebook = /^\/lab\/tree\/(.*)/.exec(page)?.[1] ?? "";
  const args = ["-c", quickStart + labProgram(code), notebook, ...labArguments(options, folder, page)];
  const lab = spawn(jupyter.python, args, {
    cwd: folder,
    // Which tabs are open is remembered beside the notebooks that they show.
    env: { ...process.env, ...jupyter.env, JUPYTERLAB_WORKSPACES_DIR: join(folder, ".layout") },
    stdio: ["ignore", "inherit", "inherit"],
  });
  let stopping = false;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => (stopping ||= lab.kill("SIGTERM")));
  }
  const [status] = (await once(lab, "exit")) as [number | null];
  if (status !== 0 && !stopping) throw new InputError("JupyterLab stopped with the error above.");
}

/** Given as arguments, because these outrank every configuration file on the machine. */
function labArguments({ browser, port }: LabOptions, folder: string, page: string): string[] {
  const settings = {
    "ServerApp.ip": "127.0.0.1",
    "ServerApp.root_dir": folder,
    "Application.log_level": "WARN",
    "ServerApp.allow_root": true,
    "ServerApp.answer_yes": true,
    "ServerApp.open_browser": browser,
    ...(port === undefined ? {} : { "ServerApp.port": port, "ServerApp.port_retries": 0 }),
    // nbgrader's pages would set the login cookie for their own path, where their requests do not go.
    "IdentityProvider.cookie_options": "path=/",
    "LabApp.open_browser": browser,
    "LabApp.default_url": page,
    "LabApp.extension_manager": "readonly",
    "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    "KernelSpecManager.allowed_kernelspecs": kernelSpec.name,
    "MappingKernelManager.default_kernel_name": kernelSpec.name,
  };
  return [
    ...Object.entries(settings).map(([name, value]) => `--${name}=${value}`),
    ...unusedServerExtensions.map((name) => `--ServerApp.jpserver_extensions=${name}=False`),
  ];
}

async function configureInterface({ configFolder }: Jupyter): Promise<void> {
  await writeJson(join(configFolder, "labconfig", "page_config.json"), {
    buildAvailable: false,
    buildCheck: false,
    disabledExtensions: Object.fromEntries(unusedExtensions.map((name) => [name, true])),
  });
}

/** JupyterLab hides or strips the saved outputs of a notebook that has not been signed on this machine. */
async function trust(notebooks: string[], jupyter: Jupyter): Promise<void> {
  if (notebooks.length === 0) return;
  const program = "from nbformat.sign import TrustNotebookApp; TrustNotebookApp.launch_instance()";
  await runPython(jupyter, program, notebooks);
}
