import type { Command } from "commander";
import { resolve } from "node:path";
import type { LabOptions } from "../setup/lab.js";
import { wholeNumberUpTo } from "./options.js";
import { print } from "./print.js";

export function addLabCommand(program: Command): void {
  withServerFlags(program.command("lab"))
    .description("set up what is missing, and open the course in JupyterLab")
    .option("--workspace <folder>", "where your copies of the notebooks are kept (default: workspace/)")
    .action(async (options: LabOptions) => {
      const { setUp } = await import("../setup/setup.js");
      const { runLab } = await import("../setup/lab.js");
      await setUp();
      await runLab(options);
    });
  program
    .command("kernel")
    .description("let VS Code, your own Jupyter or a JupyterHub use the course's kernel")
    .option("--prefix <folder>", "for every user of the Python installed there, and not for you alone")
    .action(async ({ prefix }: { prefix?: string }) => {
      const { registerKernel, userDataFolder } = await import("../setup/jupyter.js");
      const file = await registerKernel(prefix ? resolve(prefix, "share", "jupyter") : userDataFolder());
      print(
        `Wrote ${file}. Choose the kernel "TypeScript". Run this again if you move the course or change Node.`,
      );
    });
}

export function withServerFlags(command: Command): Command {
  return command
    .option("--no-browser", "print the address and open nothing")
    .option(
      "--port <number>",
      "the port on 127.0.0.1 (default: the first free one from 8888)",
      wholeNumberUpTo(65_535),
    );
}
