// Finding and running other programs.
import { spawn } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { basename, delimiter, resolve } from "node:path";
import { InputError } from "../io/errors.js";

/** The full path of the first of these programs that exists. Each is a name on the PATH, or a path. */
export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const endings = process.platform === "win32" ? [".exe", ""] : [""];
  return names
    .flatMap((name) =>
      name === basename(name) ? folders.map((folder) => resolve(folder, name)) : resolve(name),
    )
    .flatMap((path) => endings.map((ending) => path + ending))
    .find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export interface RunOptions {
  cwd?: string;
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv;
  input?: string;
  /** Sees everything that the program prints, as it comes. */
  onOutput?: (text: string) => void;
  /** How many of its last lines a failure's message has. Default 4. */
  errorLines?: number;
}

/** Runs a program and gives its standard output. A failure's message ends with its last lines. */
export function run(program: string, args: readonly string[], options: RunOptions = {}): Promise<string> {
  const child = spawn(program, args, { cwd: options.cwd, env: { ...process.env, ...options.env } });
  let stdout = "";
  let recent = "";
  child.stdout.setEncoding("utf8").on("data", (text: string) => (stdout += text));
  for (const stream of [child.stdout, child.stderr.setEncoding("utf8")]) {
    stream.on("data", (text: string) => {
      recent = (recent + text).slice(-2000);
      options.onOutput?.(text);
    });
  }
  // A program that exits without reading its input is reported through its exit status.
  child.stdin.on("error", () => undefined).end(options.input);
  return new Promise((succeed, fail) => {
    child.on("error", (error) => fail(new InputError(`${program} did not start: ${error.message}`)));
    child.on("close", (status, signal) => {
      if (status === 0) return succeed(stdout);
      const lastLines = recent
        .trim()
        .split("\n")
        .slice(-(options.errorLines ?? 4))
        .join("\n");
      fail(new InputError(`${basename(program)} ended with ${signal ?? `status ${status}`}:\n${lastLines}`));
    });
  });
}
