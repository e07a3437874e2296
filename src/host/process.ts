// The program's surroundings: its settings, its machine and its terminal.
import { availableParallelism, homedir } from "node:os";

export const settings: Record<string, string | undefined> = process.env;
export const architecture: string = process.arch;
export const standardError: { isTTY?: boolean; columns?: number; write(text: string): unknown } =
  process.stderr;

export const workingFolder = (): string => process.cwd();
export const homeFolder = (): string => homedir();

/** How many runs go on at once, unless the user says. With 0, they are made in turn by the program itself. */
export const defaultWorkers = (): number => availableParallelism();

/** The address of a package's file, for a package that must fetch its own. Under Node, each finds its own. */
export const installedAt: (path: string) => string | undefined = () => undefined;

/** Runs `work`, and removes the handlers of stray errors that it adds. */
export async function keepingErrorHandlers<Result>(work: () => Promise<Result>): Promise<Result> {
  const emitter: NodeJS.EventEmitter = process;
  const events = ["uncaughtException", "unhandledRejection"];
  const earlier = new Set(events.flatMap((event) => emitter.listeners(event)));
  const result = await work();
  for (const event of events) {
    for (const listener of emitter.listeners(event))
      if (!earlier.has(listener)) emitter.off(event, listener as () => void);
  }
  return result;
}
