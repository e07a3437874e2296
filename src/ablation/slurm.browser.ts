import { needsInstall } from "../host/unavailable.js";

const refuse = needsInstall("Submitting to Slurm", "npx arl ablate --slurm");

export { refuse as asksForGpu, refuse as collectFromSlurm, refuse as runOnSlurm };
