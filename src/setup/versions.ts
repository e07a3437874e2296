// Everything that set-up installs, pinned. Changing a pin makes the next set-up redo that step.

/** The same versions are on PyPI and conda-forge. Python's plotly is there for its JupyterLab extension. */
export const jupyterPackages = ["jupyterlab==4.6.4", "nbclient==0.11.0", "jupytext==1.19.1", "plotly==7.1.0"];

export const triedNodes = [20, 22, 24];
export const oldestPython = { major: 3, minor: 10 };
export const condaPython = "python=3.12";

/**
 * Only the wheel's shared libraries and headers are used, never its Python. So pip is asked for the
 * wheel of one fixed Python, and the user's may be newer than any that TensorFlow supports.
 */
export const tensorflowWheel = { version: "2.18.1", python: "3.11" };

/** Later builds need a newer libstdc++ than Debian 12 has. */
export const condaTensorflow = "libtensorflow=2.18.0";

export interface NpmPin {
  name: string;
  version: string;
  integrity: string;
}

/** It is no dependency in package.json, because its install script downloads a TensorFlow for CUDA 11. */
export const tfjsNodeGpu: NpmPin = {
  name: "@tensorflow/tfjs-node-gpu",
  version: "4.22.0",
  integrity:
    "sha512-p//NN6DGiN4hInUmIkRffaFVMcdTREUMjPyjW04J7OXvB2zBlQimj61eFKSgRrH3f5TnOfKzb0n56he/B6a4bw==",
};

/** The one package besides tfjs that its backend needs. */
export const protobuf: NpmPin = {
  name: "google-protobuf",
  version: "3.21.4",
  integrity:
    "sha512-MnG7N936zcKTco4Jd2PX2U96Kf9PxygAPKBug+74LHzmHXmceN16MmRcdgZv+DGef/S9YvQAfRsNCn4cjf9yyQ==",
};

/** What `arl site` publishes with. Sphinx 8.1 and MyST-Parser 4 are the last that run on Python 3.10. */
export const sitePackages = [
  "sphinx==8.1.3",
  "myst-parser==4.0.1",
  "myst-nb==1.3.0",
  "furo==2025.12.19",
  "jupyterlite-core==0.8.8",
];

/** What the classroom commands need. */
export const nbgraderPackages = ["nbgrader==0.9.6", "jupyterlab==4.6.4", "jupytext==1.19.1"];

/** What `npm run bench` and the tests compare with. */
export const peerPackages = [
  "torch==2.13.0",
  "transformers==5.27.1",
  "peft==0.22.0",
  "trl==1.20.0",
  "stable-baselines3==2.9.2",
  "tensorboard==2.22.0",
];

/** Version 3, as in JupyterLab. It holds its own fonts, which version 4 fetches from elsewhere. */
export const mathjax: NpmPin = {
  name: "mathjax",
  version: "3.2.2",
  integrity:
    "sha512-Bt+SSVU8eBG27zChVewOicYs7Xsdt40qm4+UpHyX7k0/O9NliPc+x77k1/FEsPsjKPZGJvtRZM1vO+geW0OhGw==",
};
