import { Command } from "commander";
import { packageVersion } from "../host/package.js";
import { DivergenceError, fileError, InputError } from "../io/errors.js";
import { discardPartials } from "../io/write.js";
import { Interrupted } from "../runtime/interrupt.js";
import { addAblationCommands } from "./ablate.js";
import { addAuditCommand } from "./audit.js";
import { addCapstoneCommand } from "./capstone.js";
import { addClassroomCommands } from "./classroom.js";
import { addDataCommand } from "./data.js";
import { addDevelopmentCommands } from "./develop.js";
import { addDoctorCommand } from "./doctor.js";
import { addLabCommand } from "./lab.js";
import { addNotebooksCommand } from "./notebooks.js";
import { addPlotCommand } from "./plot.js";
import { notify } from "./print.js";
import { addReproduceCommand } from "./reproduce.js";
import { addScoreCommand } from "./score.js";
import { addSetupCommand } from "./setup.js";
import { addSiteCommand } from "./site.js";
import { addTrainCommands } from "./train.js";

/** Commands import the library inside their actions, so that `--help` answers at once. */
export function createProgram(): Command {
  const program = new Command("arl")
    .description("A course on reinforcement learning for language-model agents")
    .version(packageVersion);
  addLabCommand(program);
  addSetupCommand(program);
  addDoctorCommand(program);
  addClassroomCommands(program);
  addNotebooksCommand(program);
  addSiteCommand(program);
  addTrainCommands(program);
  addAblationCommands(program);
  addPlotCommand(program);
  addDataCommand(program);
  addReproduceCommand(program);
  addCapstoneCommand(program);
  addScoreCommand(program);
  addAuditCommand(program);
  addDevelopmentCommands(program);
  return program;
}

export async function main(argv: string[]): Promise<void> {
  process.on("SIGINT", stop);
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may close the pipe once it has seen enough.
    if (error.code !== "EPIPE") report(fileError("standard output", error));
  });
  await createProgram().parseAsync(argv).catch(report);
}

/** Every file is written whole or not at all, so there is nothing to wait for. */
function stop(): void {
  // A command that serves pages stops its server itself.
  if (process.listenerCount("SIGINT") > 1) return;
  discardPartials();
  notify("\narl: Stopped. Finished work is kept, and the same command goes on from there.");
  process.exit(130);
}

/** What the user can mend gets one message. Anything else is a bug, and keeps its stack trace. */
function report(thrown: unknown): void {
  const path = (thrown as NodeJS.ErrnoException | undefined)?.path;
  const error = path ? fileError(path, thrown) : thrown;
  if (!(error instanceof InputError || error instanceof DivergenceError || error instanceof Interrupted))
    throw error;
  notify(`arl: ${error.message}`);
  process.exitCode = error instanceof Interrupted ? 130 : 1;
}
