// Tools that most learners never need. `arl setup` leaves them out, and each is installed at its first use.
import { delimiter, dirname, join } from "node:path";
import { install, pythonIn, pythonStep } from "./installers.js";
import { configureJupyter, type Jupyter } from "./jupyter.js";
import { unpack } from "./npm.js";
import { inStateFolder } from "./setup.js";
import { explainFailure, perform } from "./steps.js";
import { mathjax, nbgraderPackages, peerPackages, sitePackages } from "./versions.js";

export interface SiteTools {
  /** The Python that has Sphinx and JupyterLite. */
  python: string;
  /** The folder of MathJax's npm package. */
  mathjax: string;
}

export function installSiteTools(): Promise<SiteTools> {
  return installing("The site's tools", async (home) => {
    const python = await installPython("Sphinx and JupyterLite", join(home, "sphinx"), sitePackages);
    const folder = join(home, "mathjax");
    const title = "Fetching MathJax";
    await perform({ title, folder, inputs: mathjax, fill: (run) => unpack(run, mathjax, folder) });
    return { python, mathjax: folder };
  });
}

/** A Jupyter with nbgrader. It stands apart from the learner's, whose menus nbgrader would add to. */
export function installNbgrader(): Promise<Jupyter> {
  return installing("nbgrader", async (home) => {
    const python = await installPython("nbgrader", join(home, "nbgrader"), nbgraderPackages);
    const jupyter = await configureJupyter(python);
    // It starts one of its own dependencies as a program.
    return { ...jupyter, env: { ...jupyter.env, PATH: [dirname(python), process.env.PATH].join(delimiter) } };
  });
}

/** The Python that has PyTorch and the other peers of the benchmarks. */
export function installPeers(): Promise<string> {
  return installing("The peers", (home) =>
    installPython("PyTorch and TRL", join(home, "peers"), peerPackages),
  );
}

async function installPython(name: string, folder: string, packages: readonly string[]): Promise<string> {
  return pythonIn(folder, await install((way) => pythonStep(name, folder, packages, way)));
}

function installing<Tools>(name: string, work: (home: string) => Promise<Tools>): Promise<Tools> {
  return inStateFolder((home) => work(home).catch(explainFailure(`${name} could not be installed.`)));
}
